package jolt

import (
	"cmp"
	"strings"

	"github.com/numastash/numastash/pkg/event"
)

// cardinality is the value of a key in a cardinality's spec.
type cardinality struct {
	one, many bool // for the value itself, before the keys apply
	keys      table[*cardinality]
}

func compileCardinality(at place, spec *event.Value) *cardinality {
	c := &cardinality{}
	if spec.Kind() != event.Object {
		c.choose(at, spec)
	}
	for key, value := range spec.Fields() {
		if key == "@" {
			c.choose(at.field(key), value)
			continue
		}
		then := compileCardinality(at.field(key), value)
		for _, alternative := range splitAt(key, "|") {
			c.keys.add(at.field(key), &rule[*cardinality]{pattern: parsePattern(alternative), then: then})
		}
	}
	return c
}

func (c *cardinality) choose(at place, word *event.Value) {
	c.one, c.many = strings.EqualFold(word.Text(), "ONE"), strings.EqualFold(word.Text(), "MANY")
	if !c.one && !c.many {
		at.refusef("%.60s is neither ONE nor MANY", word.Text())
	}
}

func (c *cardinality) apply(r *run, v *event.Value) *event.Value {
	return c.adjust(r, r.own(v))
}

func (c *cardinality) adjust(r *run, v *event.Value) *event.Value {
	switch kind := v.Kind(); {
	case c.one && kind == event.Array:
		v = cmp.Or(v.At(0), r.NewNull())
	case c.many && kind == event.Null:
		v = r.NewArray()
	case c.many && kind != event.Array:
		v = r.NewArray(v)
	}
	if len(c.keys.literals)+len(c.keys.computed) > 0 {
		r.each(v, func(key string, child *event.Value) {
			if matched := c.keys.find(r, key); matched != nil {
				set(v, key, matched.then.adjust(r, child))
			}
		})
	}
	return v
}
