package jq

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/itchyny/gojq"

	"github.com/numastash/numastash/pkg/event"
)

// reader makes gojq's values from ours.
type reader struct {
	bytes          int // about as many as the JSON has
	metInvalidUTF8 bool
	// objects are those that it has made. To make a map costs more than to fill one, so they serve again after a reset.
	objects []map[string]any
	used    int
}

// What a large input needed is not kept.
const (
	maxKeptObjects = 64
	maxKeptFields  = 32
)

// reset ends the life of the values that were read.
func (r *reader) reset() {
	for _, object := range r.objects[:r.used] {
		clear(object)
	}
	*r = reader{objects: r.objects}
}

func (r *reader) newObject(fields int) map[string]any {
	if r.used == maxKeptObjects || fields > maxKeptFields {
		return make(map[string]any, fields)
	}
	if r.used == len(r.objects) {
		r.objects = append(r.objects, map[string]any{})
	}
	r.used++
	return r.objects[r.used-1]
}

func (r *reader) read(v *event.Value) any {
	r.bytes++
	switch v.Kind() {
	case event.Bool:
		return v.IsTrue()
	case event.Number:
		r.bytes += len(v.Text())
		return json.Number(v.Text())
	case event.String:
		return r.text(v.Text())
	case event.Array:
		array := make([]any, v.Len())
		for i, element := range v.Elements() {
			array[i] = r.read(element)
		}
		return array
	case event.Object:
		object := r.newObject(v.Len())
		for key, field := range v.Fields() {
			object[r.text(key)] = r.read(field)
		}
		return object
	default:
		return nil
	}
}

// text escapes the bytes that gojq's string functions would replace with U+FFFD.
func (r *reader) text(text string) string {
	valid := event.ValidText(text)
	r.bytes += len(valid)
	r.metInvalidUTF8 = r.metInvalidUTF8 || len(valid) != len(text)
	return valid
}

// writer makes our values from gojq's. Those share their parts, so a small one can stand for a huge payload.
type writer struct {
	arena    *event.Arena
	ctx      context.Context
	maxBytes int
	bytes    int
}

func (w *writer) write(v any, depth int) (*event.Value, error) {
	switch v := v.(type) {
	case nil:
		return w.arena.NewNull(), w.spend(len("null"))
	case bool:
		return w.arena.NewBool(v), w.spend(len("true"))
	case string:
		return w.arena.NewString(v), w.spend(len(v) + len(`""`))
	case int:
		number := w.arena.NewInt(int64(v))
		return number, w.spend(len(number.Text()))
	case json.Number:
		return w.arena.NewNumber(string(v)), w.spend(len(v))
	case []any:
		return w.array(v, depth+1)
	case map[string]any:
		return w.object(v, depth+1)
	default: // a float or a big integer, formatted as jq does
		digits, err := gojq.Marshal(v)
		if err == nil {
			err = w.spend(len(digits))
		}
		if err != nil {
			return nil, err
		}
		return w.arena.ParseBytes(digits)
	}
}

func (w *writer) array(elements []any, depth int) (*event.Value, error) {
	if err := w.open(depth); err != nil {
		return nil, err
	}
	array := w.arena.NewArray()
	for _, element := range elements {
		v, err := w.write(element, depth)
		if err != nil {
			return nil, err
		}
		array.Append(v)
	}
	return array, nil
}

func (w *writer) object(fields map[string]any, depth int) (*event.Value, error) {
	if err := w.open(depth); err != nil {
		return nil, err
	}
	object := w.arena.NewObject()
	for _, key := range sortedKeys(fields) {
		w.bytes += len(key) + len(`"":`)
		v, err := w.write(fields[key], depth)
		if err != nil {
			return nil, err
		}
		object.Put(key, v)
	}
	return object, nil
}

func sortedKeys(fields map[string]any) []string {
	keys := slices.AppendSeq(make([]string, 0, len(fields)), maps.Keys(fields))
	slices.Sort(keys)
	return keys
}

func (w *writer) open(depth int) error {
	if depth > w.arena.Limits().Depth {
		return w.arena.Limits().TooDeep()
	}
	if w.ctx.Err() != nil {
		return context.Cause(w.ctx)
	}
	return w.spend(len("[]"))
}

func (w *writer) spend(bytes int) error {
	w.bytes += bytes
	if w.bytes > w.maxBytes {
		return tooLarge("the results", w.maxBytes)
	}
	return nil
}

// same reports whether a result is the input, down to its numbers' digits.
func same(input, result any) bool {
	switch input := input.(type) {
	case []any:
		array, ok := result.([]any)
		return ok && slices.EqualFunc(input, array, same)
	case map[string]any:
		object, ok := result.(map[string]any)
		return ok && maps.EqualFunc(input, object, same)
	case json.Number:
		if result == input || gojq.TypeOf(result) != "number" {
			return result == input
		}
		digits, _ := gojq.Marshal(result) // a number always encodes
		return string(digits) == string(input)
	default:
		return input == result
	}
}
