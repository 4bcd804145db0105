package javascript

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dop251/goja"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/plugins/internal/script"
)

// writer makes our values from JavaScript's, as JSON.stringify would, but with what the reader remembers.
type writer struct {
	*run
	bytes    int  // values can share their parts, so a small one may stand for a huge payload
	isStrict bool // what JSON would turn into null or {} is an error
}

// write converts the value of a field with a name, which was another value, or nil, in the input.
// It returns nil for what JSON leaves out, such as undefined.
func (w *writer) write(name string, v goja.Value, was *event.Value, depth int) (*event.Value, error) {
	v, err := plain(v)
	if err != nil || v == nil || goja.IsUndefined(v) {
		return nil, err
	}
	var written *event.Value
	switch object, isObject := v.(*goja.Object); {
	case isObject:
		return w.container(name, object, depth+1)
	case goja.IsNull(v):
		written = w.event.NewNull()
	case goja.IsString(v):
		written = w.event.NewString(v.String())
	case goja.IsBigInt(v):
		written = w.event.NewNumber(v.String())
	case goja.IsNumber(v):
		if written = w.number(name, v, was); written.Kind() == event.Null && w.isStrict {
			return nil, fmt.Errorf("the result has %s in %q, which JSON cannot hold", v, name)
		}
	default:
		if _, isSymbol := v.(*goja.Symbol); isSymbol {
			return nil, nil
		}
		written = w.event.NewBool(v.ToBoolean())
	}
	return written, w.spend(len(written.Text()) + len(","))
}

// plain returns what stands for a value in JSON, such as a date's text.
func plain(v goja.Value) (goja.Value, error) {
	object, ok := v.(*goja.Object)
	if !ok {
		return v, nil
	}
	method := "toJSON"
	if class := object.ClassName(); class == "String" || class == "Number" || class == "Boolean" {
		method = "valueOf"
	}
	if convert, ok := goja.AssertFunction(object.Get(method)); ok {
		return convert(object)
	}
	return v, nil
}

func (w *writer) number(name string, v goja.Value, was *event.Value) *event.Value {
	value := v.ToFloat()
	if was.Kind() == event.Number && floatOf(was) == value {
		return was
	}
	if formatted := w.reader.formats[formatOf(name, value)]; formatted != nil {
		return formatted
	}
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return w.event.NewNull()
	}
	return w.event.NewNumber(v.String())
}

func (w *writer) container(name string, object *goja.Object, depth int) (*event.Value, error) {
	if _, isFunction := goja.AssertFunction(object); isFunction {
		return nil, nil
	}
	if err := w.open(depth); err != nil {
		return nil, err
	}
	if object.ExportType() == lazyObjectType {
		return w.lazyObject(object.Export().(*lazyObject), depth)
	}
	origin := w.reader.origins[object]
	if object.ClassName() == "Array" {
		return w.array(name, object, origin, depth)
	}
	// Their content is in no property, so they would be {}.
	if w.isStrict {
		if tag := object.GetSymbol(goja.SymToStringTag); tag != nil && slices.Contains([]string{"Map", "Set", "Promise"}, tag.String()) {
			return nil, errors.New("the result has a " + tag.String() + ", which JSON cannot hold")
		}
	}
	return w.object(object, origin, depth)
}

func (w *writer) open(depth int) error {
	if depth > w.event.Limits().Depth {
		return fmt.Errorf("a value holds itself, or is %w", w.event.Limits().TooDeep())
	}
	return w.spend(len("[]"))
}

func (w *writer) array(name string, object *goja.Object, origin *event.Value, depth int) (*event.Value, error) {
	array := w.event.NewArray()
	for i := range object.Get("length").ToInteger() {
		element, err := w.write(name, object.GetIdx(i), origin.At(int(i)), depth)
		if element == nil && err == nil {
			element, err = w.event.NewNull(), w.spend(len("null,"))
		}
		if err != nil {
			return nil, err
		}
		array.Append(element)
	}
	return array, nil
}

func (w *writer) object(object *goja.Object, origin *event.Value, depth int) (*event.Value, error) {
	written := w.event.NewObject()
	for _, key := range inOriginalOrder(object.Keys(), origin) {
		w.bytes += len(key) + len(`"":`)
		field, err := w.write(key, object.Get(key), origin.Field(key), depth)
		if err != nil {
			return nil, err
		}
		if field != nil {
			written.Put(key, field)
		}
	}
	return written, nil
}

// inOriginalOrder undoes JavaScript's moving keys that are whole numbers to the front.
func inOriginalOrder(keys []string, origin *event.Value) []string {
	if origin == nil || len(keys) == 0 || indexOf(keys[0]) == notAnIndex {
		return keys
	}
	places := make(map[string]int, origin.Len())
	for key := range origin.Fields() {
		places[key] = len(places) - origin.Len() // below the 0 of a new key
	}
	slices.SortStableFunc(keys, func(a, b string) int { return places[a] - places[b] })
	return keys
}

func (w *writer) spend(bytes int) error {
	w.bytes += bytes
	switch {
	case w.bytes > w.maxBytes:
		return script.TooLarge(w.maxBytes)
	case w.isTrial && w.bytes > script.TrialValueBytes:
		return w.outgrow()
	default:
		return nil
	}
}
