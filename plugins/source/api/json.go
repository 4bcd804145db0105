package api

import (
	"encoding/json"
	"fmt"

	"github.com/theory/jsonpath"
	"github.com/theory/jsonpath/spec"

	"github.com/numastash/numastash/pkg/event"
)

func (s *service) readJSON(text []byte) (found content, err error) {
	arena := event.NewArena(s.setup.Limits)
	root, err := arena.ParseBytes(text)
	if err != nil {
		return found, malformed{fmt.Errorf("the reply is not JSON: %w", err)}
	}
	plain := plainOf(root)
	for _, selected := range selectIn(root, plain, s.Records.json) {
		if selected.Kind() == event.Array && s.Records.json.Query().Singular() != nil {
			for _, element := range selected.Elements() {
				found.add(arena, element)
			}
		} else if selected.Kind() != event.Null {
			found.add(arena, selected)
		}
	}
	if err := s.judgeJSON(root, plain, len(found.records) > 0); err != nil {
		return found, err
	}
	if s.Next.json != nil {
		if next := selectIn(root, plain, s.Next.json); len(next) > 0 && next[0].Kind() != event.Null && next[0].Kind() != event.Bool {
			found.next = next[0].Text()
		}
	}
	return found, nil
}

// selectIn asks the library where the values are, and takes them from the tree that keeps order and digits.
func selectIn(root *event.Value, plain any, path *jsonpath.Path) (selected []*event.Value) {
	located := path.SelectLocated(plain)
	located.Sort() // it walks a map in any order
	for steps := range located.Paths() {
		v := root
		for _, step := range steps {
			switch step := step.(type) {
			case spec.Name:
				v = v.Field(string(step))
			case spec.Index:
				v = v.At(int(step))
			}
		}
		selected = append(selected, v)
	}
	return selected
}

func plainOf(v *event.Value) any {
	switch v.Kind() {
	case event.Object:
		fields := make(map[string]any, v.Len())
		for name, field := range v.Fields() {
			fields[name] = plainOf(field)
		}
		return fields
	case event.Array:
		elements := make([]any, v.Len())
		for i, element := range v.Elements() {
			elements[i] = plainOf(element)
		}
		return elements
	case event.Number:
		return json.Number(v.Text())
	case event.String:
		return v.Text()
	case event.Bool:
		return v.IsTrue()
	default:
		return nil
	}
}
