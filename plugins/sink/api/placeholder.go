package api

import (
	"fmt"
	"strings"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/webapi"
)

type lookup = webapi.Lookup[*event.Event]

func (s *sink) compile(placeholder string, place webapi.Place) (lookup, error) {
	find, err := s.finder(placeholder, place)
	if err != nil || place != webapi.InPath {
		return find, err
	}
	// Many servers decode %2E before they resolve a path, and an empty step would name the whole collection.
	return func(e *event.Event) (webapi.Value, error) {
		value, err := find(e)
		if err == nil && (value.Text == "" || hasDotStep(value.Text)) {
			err = fmt.Errorf("%s is empty or has . or .. as a step, and so could name another path", placeholder)
		}
		return value, err
	}, nil
}

func hasDotStep(text string) bool {
	for step := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '/' || r == '\\' }) {
		if step == "." || step == ".." {
			return true
		}
	}
	return false
}

func (s *sink) finder(placeholder string, place webapi.Place) (lookup, error) {
	name := webapi.Name(placeholder)
	if placeholder[0] == '#' {
		kept := event.VariableRef(name)
		text, unset := webapi.Variable(placeholder, s.setup)
		return func(e *event.Event) (webapi.Value, error) {
			if v := e.Get(kept); v != nil {
				return webapi.Value{Text: v.Text(), JSON: string(v.AppendJSON(nil))}, nil
			}
			return webapi.Text(text), unset
		}, nil
	}
	if place == webapi.InJSON && !strings.HasPrefix(name, "+") {
		field, err := event.ParseRef(name)
		return func(e *event.Event) (webapi.Value, error) {
			if err := e.CheckField(field); err != nil {
				return webapi.Value{}, err
			}
			if v := e.Get(field); v != nil {
				return webapi.Value{JSON: string(v.AppendJSON(nil))}, nil
			}
			return webapi.Value{}, fmt.Errorf("the event has no value for %s", placeholder)
		}, err
	}
	template, err := event.ParseTemplate(placeholder)
	return func(e *event.Event) (webapi.Value, error) {
		text, err := template.Resolve(e, nil)
		return webapi.Text(text), err
	}, err
}
