package jolt

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/convert"
)

func size(r *run, arguments []*event.Value) *event.Value {
	switch v := r.gather(arguments); {
	case v.Kind() >= event.Array:
		return r.NewInt(int64(v.Len()))
	case v.Kind() == event.String && r.read(v):
		return r.NewInt(int64(utf8.RuneCountInString(v.Text())))
	default:
		return nil
	}
}

func elementAt(r *run, index, list *event.Value) *event.Value {
	return list.At(indexOf(r, index))
}

func toList(r *run, v *event.Value) *event.Value {
	if v.Kind() == event.Array {
		return v
	}
	return r.NewArray(v)
}

// sortList orders an array of only texts, only numbers or only booleans.
func sortList(r *run, list *event.Value) *event.Value {
	if list.Kind() != event.Array || !r.read(list) {
		return list
	}
	type item struct {
		value  *event.Value
		number convert.Decimal
	}
	items, kind := make([]item, list.Len()), list.At(0).Kind()
	for i, element := range list.Elements() {
		if !element.IsScalar() || element.Kind() != kind {
			return nil
		}
		items[i].value = element
		if kind == event.Number {
			items[i].number, _ = convert.ParseDecimal(element.Text())
		}
	}
	slices.SortStableFunc(items, func(a, b item) int {
		if kind != event.Number {
			return strings.Compare(a.value.Text(), b.value.Text())
		}
		if !r.spend(max(len(a.value.Text()), len(b.value.Text())) / visitBytes) { // a huge one may be compared with all
			return 0
		}
		return a.number.Compare(b.number)
	})
	sorted := r.NewArray()
	for _, item := range items {
		sorted.Append(item.value)
	}
	return sorted
}

func withoutNulls(r *run, v *event.Value, deeply bool) *event.Value {
	if v.Kind() < event.Array {
		return v
	}
	kept := r.newContainer(v.Kind())
	r.each(v, func(key string, child *event.Value) {
		if deeply {
			child = withoutNulls(r, child, true)
		}
		if child.Kind() != event.Null {
			add(kept, key, child)
		}
	})
	return kept
}

// withoutDuplicates keeps the first of equal elements, whatever the order of their keys.
func withoutDuplicates(r *run, list *event.Value) *event.Value {
	if list.Kind() != event.Array || !r.read(list) {
		return list
	}
	type identity struct {
		kind event.Kind
		text string
	}
	kept, seen := r.NewArray(), map[identity]bool{}
	for _, element := range list.Elements() {
		if id := (identity{element.Kind(), sorter{}.apply(r, element).Text()}); !seen[id] {
			seen[id] = true
			kept.Append(element)
		}
	}
	return kept
}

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
