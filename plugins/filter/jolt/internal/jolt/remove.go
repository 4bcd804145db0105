package jolt

import (
	"strings"

	"github.com/numastash/numastash/pkg/event"
)

// removal is an object of a remove's spec. Every key that matches applies.
type removal []removalKey

type removalKey struct {
	pattern pattern
	isLeaf  bool
	below   removal
}

func compileRemove(at place, spec *event.Value) (m removal) {
	for key, value := range spec.Fields() {
		k := removalKey{isLeaf: value.Kind() != event.Object, below: compileRemove(at.field(key), value)}
		if k.isLeaf && strings.TrimSpace(value.Text()) != "" {
			at.field(key).refusef(`it must be "" to remove the key, or an object of keys below it`)
		}
		for _, alternative := range splitAt(key, "|") {
			k.pattern = parsePattern(alternative)
			m = append(m, k)
		}
	}
	return m
}

func (m removal) apply(r *run, v *event.Value) *event.Value {
	return m.without(r, r.own(v))
}

// without collects what stays, since taking out one at a time would move the rest each time.
func (m removal) without(r *run, container *event.Value) *event.Value {
	if container.Kind() < event.Array {
		return container
	}
	kept := r.newContainer(container.Kind())
	r.each(container, func(key string, v *event.Value) {
		for i := range m {
			if k := &m[i]; k.pattern.matches(key) {
				if k.isLeaf {
					return
				}
				v = k.below.without(r, v)
			}
		}
		add(kept, key, v)
	})
	return kept
}
