package jq

import (
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/event"
)

// applyDirectly reports whether it has done the filter's work on the event. If not, the event is as it was.
func (f *filter) applyDirectly(e *event.Event, payload *event.Value) bool {
	if f.Expression.direct == nil || f.Debug || !e.IsUTF8() {
		return false
	}
	switch result := f.Expression.direct(e.Arena, payload); {
	case result == unsure:
		return false
	case result == nil:
		e.Drop()
	case f.Mode == "tag":
		if result.Kind() != event.String {
			return false
		}
		e.Label(result.Text())
	case !sameValue(payload, result):
		s := sorter{arena: e.Arena, budget: f.setup.MaxRecordBytes}
		result = s.sorted(result, 0)
		if s.budget < 0 {
			return false
		}
		e.SetPayload(result)
	}
	return true
}

// sameValue is [same] for our own values.
func sameValue(input, result *event.Value) bool {
	if input == result {
		return true
	}
	if input.Kind() != result.Kind() || input.Len() != result.Len() {
		return false
	}
	for key, v := range input.Fields() {
		if !sameValue(v, result.Field(key)) {
			return false
		}
	}
	for i, v := range input.Elements() {
		if !sameValue(v, result.At(i)) {
			return false
		}
	}
	return input.Kind() > event.String || input.Text() == result.Text()
}

// sorter copies a result as gojq would have given it. Near a limit it uses up its budget, and gojq decides.
type sorter struct {
	arena  *event.Arena
	budget int
	// copied counts values. A result shares its parts, so a small one can stand for a huge payload.
	copied int
}

type entry struct {
	key   string
	value *event.Value
}

func (s *sorter) sorted(v *event.Value, depth int) *event.Value {
	s.copied += v.Len()
	s.budget -= len(`"":""`)
	if s.copied > maxCopiedValues || v.Kind() >= event.Array && depth == s.arena.Limits().Depth {
		s.budget = -1
	}
	switch {
	case s.budget < 0:
		return v
	case v.Kind() == event.Array:
		out := s.arena.NewArray()
		for i := range v.Len() {
			out.Append(s.sorted(v.At(i), depth+1))
		}
		return out
	case v.Kind() == event.Object:
		entries := make([]entry, 0, 16)
		for key, value := range v.Fields() {
			entries = append(entries, entry{key, value})
		}
		slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.key, b.key) })
		out := s.arena.NewObject()
		for _, field := range entries {
			s.budget -= len(field.key)
			out.Put(field.key, s.sorted(field.value, depth+1))
		}
		return out
	}
	s.budget -= len(v.Text())
	if v.Kind() == event.String {
		return s.arena.NewString(v.Text()) // without the input's format of its escapes
	}
	return v
}
