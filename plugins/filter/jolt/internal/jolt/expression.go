package jolt

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
)

// expression is what a modify writes, or an argument of a function.
type expression interface {
	// evaluate returns nil if there is no value. A value must be copied before it is changed or kept.
	evaluate(r *run) *event.Value
}

type constant struct{ value *event.Value }

func (c constant) evaluate(*run) *event.Value { return c.value }

func (l *lookup) evaluate(r *run) *event.Value { return l.find(r) }

// contextPath is ^path.
type contextPath path

func (p contextPath) evaluate(r *run) *event.Value {
	return path(p).read(r, r.chain.context.root, r.chain.context.field)
}

type call struct {
	function  function
	arguments []expression
}

// evaluate passes on a missing value as no argument if it is the only one, and else as null.
func (c *call) evaluate(r *run) *event.Value {
	r.arguments = r.arguments[:0]
	for _, argument := range c.arguments {
		v := argument.evaluate(r)
		if v == nil && len(c.arguments) == 1 {
			return nil
		} else if v == nil {
			v = r.NewNull()
		}
		r.arguments = append(r.arguments, v)
	}
	return c.function(r, r.arguments)
}

func parseCandidates(at place, spec *event.Value) (candidates []expression) {
	if spec.Kind() != event.Array || spec.Len() == 0 {
		return []expression{parseExpression(at, spec, false)}
	}
	for i, element := range spec.Elements() {
		candidates = append(candidates, parseExpression(at.element(i), element, isCall(spec.At(i+1))))
	}
	return candidates
}

func isCall(spec *event.Value) bool {
	return spec.Kind() == event.String && strings.HasPrefix(spec.Text(), "=")
}

func parseExpression(at place, spec *event.Value, hasStandIn bool) expression {
	if isCall(spec) {
		return parseCall(at, strings.TrimSpace(spec.Text()[1:]), hasStandIn)
	}
	if reference := parseReference(at, spec.Text()); reference != nil {
		return reference
	}
	return constant{spec}
}

// parseReference returns nil for a text that is none.
func parseReference(at place, text string) expression {
	switch {
	case strings.HasPrefix(text, "@"):
		return parseLookup(at, text)
	case strings.HasPrefix(text, "^"):
		if at.chain.context.root == nil {
			at.refusef("%s reads the context, but there is none", text)
		}
		return contextPath(parseReadPath(at, text[1:]))
	default:
		return nil
	}
}

// parseCall lets an unknown function pass only if another stands in for it, as specs for several builds of Jolt do.
func parseCall(at place, text string, hasStandIn bool) expression {
	name, list, hasList := strings.Cut(text, "(")
	name = strings.TrimSpace(name)
	c := &call{function: at.functions[name]}
	if c.function == nil {
		unknown := fmt.Sprintf("there is no function %q%s", name, config.Suggest(name, slices.Sorted(maps.Keys(at.functions))))
		if hasStandIn {
			at.chain.Warnings = append(at.chain.Warnings, at.path+": "+unknown)
		} else {
			at.refusef("%s", unknown)
		}
		return constant{}
	}
	list, closed := strings.CutSuffix(list, ")")
	arguments, balanced := splitArguments(list)
	if hasList && !closed || !balanced {
		at.refusef("the brackets or quotes of =%s do not pair up", text)
		return c
	}
	if strings.TrimSpace(list) == "" {
		arguments = []string{"@0"}
	}
	for _, argument := range arguments {
		c.arguments = append(c.arguments, parseArgument(at, strings.TrimSpace(argument)))
	}
	if first, ok := c.arguments[0].(constant); ok && name == "split" {
		compileSeparator(at, first.value.Text())
	}
	return c
}

func splitArguments(list string) (arguments []string, balanced bool) {
	start, depth, quoted := 0, 0, false
	for i := 0; i < len(list) && depth >= 0; i++ {
		switch c := list[i]; {
		case c == '\'':
			quoted = !quoted
		case quoted:
		case isEscape(list, i):
			i++
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == ',' && depth == 0:
			arguments, start = append(arguments, list[start:i]), i+1
		}
	}
	return append(arguments, list[start:]), depth == 0 && !quoted
}

func parseArgument(at place, text string) expression {
	if reference := parseReference(at, text); reference != nil {
		return reference
	}
	word := at.constants.NewString(text)
	if name, _, _ := strings.Cut(text, "("); name != text && at.functions[strings.TrimPrefix(name, "=")] != nil {
		at.refusef("%s cannot be an argument: write its result to a key, and read that with @", text)
	}
	switch number, truth := numberOf(at.constants, word), booleanOf(at.constants, word); {
	case text == "":
		return constant{at.constants.NewNull()}
	case len(text) > 1 && text[0] == '\'' && text[len(text)-1] == '\'':
		return constant{at.constants.NewString(text[1 : len(text)-1])}
	case number != nil:
		return constant{number}
	case truth != nil:
		return constant{truth}
	default:
		return constant{word}
	}
}

// dictionary is the context. It has an index of its own, since [event.Value.Field] may build one, and so is not for sharing.
type dictionary struct {
	root   *event.Value
	fields map[member]*event.Value // by key and object
}

func newDictionary(root *event.Value) dictionary {
	d := dictionary{root: root, fields: map[member]*event.Value{}}
	d.index(root)
	return d
}

func (d dictionary) index(v *event.Value) {
	for key, child := range v.Fields() {
		d.fields[member{key, v}] = child
		d.index(child)
	}
	for _, child := range v.Elements() {
		d.index(child)
	}
}

func (d dictionary) field(object *event.Value, key string) *event.Value {
	return d.fields[member{key, object}]
}
