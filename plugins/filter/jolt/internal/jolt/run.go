package jolt

import (
	"strconv"

	"github.com/numastash/numastash/pkg/event"
)

// run is the work on one payload. After the first error every walk ends early, and its results count for nothing.
type run struct {
	*event.Arena
	budget
	chain   *Chain
	payload *event.Value
	err     error
	frames  []frame

	// Buffers that are used again for each payload.
	addresses []address
	arguments []*event.Value
	members   []member
}

// frame is a key that has matched, and its value.
type frame struct {
	key     string
	pattern pattern
	value   *event.Value
	matches int // of the keys below it, so far
	counter int // the frame whose matches count for it: an @ shares those of its parent
}

// In Jolt a reference reaches the root from one level too high as well.
const rootFrames = 2

func (r *run) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *run) enterRoot(v *event.Value) {
	r.frames = r.frames[:0]
	for range rootFrames {
		r.push("root", nil, v)
	}
}

func (r *run) push(key string, matched pattern, v *event.Value) {
	r.frames = append(r.frames, frame{key: key, pattern: matched, value: v, counter: len(r.frames)})
}

// pushAgain repeats the last match, with another value.
func (r *run) pushAgain(v *event.Value) {
	r.frames = append(r.frames, *r.up(0))
	r.up(0).value = v
}

func (r *run) pop() {
	r.frames = r.frames[:len(r.frames)-1]
}

func (r *run) up(level int) *frame {
	return &r.frames[len(r.frames)-1-level]
}

func (r *run) matchesAt(level int) *int {
	return &r.frames[r.up(level).counter].matches
}

// each visits an object's fields, or an array's elements with their indexes as keys. It may replace the one at hand.
func (r *run) each(container *event.Value, visit func(key string, v *event.Value)) {
	for key, v := range container.Fields() {
		if !r.spend(visitBytes + len(key)) {
			return
		}
		visit(key, v)
	}
	for i, v := range container.Elements() {
		if !r.spend(visitBytes) {
			return
		}
		visit(r.indexText(i), v)
	}
}

func (r *run) indexText(i int) string {
	if i < 100 { // strconv has these at hand
		return strconv.Itoa(i)
	}
	return r.Build(func(dst []byte) []byte { return strconv.AppendInt(dst, int64(i), 10) })
}

// Like the spec, these take an array's index as a key.

func get(container *event.Value, key string) *event.Value {
	if container.Kind() == event.Array {
		return container.At(parseIndex(key))
	}
	return container.Field(key)
}

// set needs an array to have the element already.
func set(container *event.Value, key string, v *event.Value) {
	if container.Kind() == event.Array {
		container.SetAt(parseIndex(key), v)
	} else {
		container.Put(key, v)
	}
}

// add puts a value last; an array ignores the key.
func add(container *event.Value, key string, v *event.Value) {
	if container.Kind() == event.Array {
		container.Append(v)
	} else {
		container.Put(key, v)
	}
}

func isDeeper(v *event.Value, levels int) bool {
	if v.Kind() < event.Array || levels == 0 {
		return v.Kind() >= event.Array
	}
	for _, child := range v.Members() {
		if isDeeper(child, levels-1) {
			return true
		}
	}
	return false
}
