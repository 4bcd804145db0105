package jolt

import (
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/event"
)

// sorter orders the keys of every object.
type sorter struct{}

type member struct {
	key   string
	value *event.Value
}

func (s sorter) apply(r *run, v *event.Value) *event.Value {
	if v.Kind() < event.Array {
		return v
	}
	sorted := r.newContainer(v.Kind())
	for _, element := range v.Elements() {
		sorted.Append(s.apply(r, element))
	}
	start := len(r.members) // the calls for its fields use the buffer from their end on
	for key, field := range v.Fields() {
		r.members = append(r.members, member{key, field})
	}
	fields := r.members[start:]
	slices.SortFunc(fields, func(a, b member) int { return compareKeys(a.key, b.key) })
	for _, field := range fields {
		sorted.Put(field.key, s.apply(r, field.value))
	}
	r.members = r.members[:start]
	return sorted
}

func compareKeys(a, b string) int {
	switch aLeads, bLeads := strings.HasPrefix(a, "~"), strings.HasPrefix(b, "~"); {
	case aLeads == bLeads:
		return strings.Compare(a, b)
	case aLeads:
		return -1
	default:
		return 1
	}
}
