package jolt

import (
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/event"
)

// sorter orders the keys of every object.
type sorter struct{}

func (s sorter) apply(r *run, v *event.Value) *event.Value {
	if v.Kind() < event.Array {
		return v
	}
	sorted := r.newContainer(v.Kind())
	for _, element := range v.Elements() {
		sorted.Append(s.apply(r, element))
	}
	r.list(v, func(fields []member) {
		slices.SortFunc(fields, func(a, b member) int { return compareKeys(a.key, b.key) })
		for _, field := range fields {
			sorted.Put(field.key, s.apply(r, field.value))
		}
	})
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
