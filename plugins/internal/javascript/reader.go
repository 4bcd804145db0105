package javascript

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/numastash/numastash/pkg/event"
)

const (
	maxSafeInteger = 1<<53 - 1
	notAnIndex     = math.MaxUint32 // above every index
	// Reading an integer takes more than linear time.
	maxBigIntDigits = 1000
)

// reader makes JavaScript's values from ours, and remembers what those cannot hold.
type reader struct {
	vm *goja.Runtime
	// origins keep the order of keys such as "404", which JavaScript sorts, and the digits of numbers that stay in place.
	origins map[*goja.Object]*event.Value
	// formats keep the digits of numbers that are copied elsewhere. One that has two formats has nil.
	formats        map[format]*event.Value
	metInvalidUTF8 bool
	isLazy         bool // it makes a [lazyObject] where it can
	room           []lazyField
}

// forget keeps the maps for the next run, unless they have grown large.
func (r *reader) forget() {
	if len(r.origins)+len(r.formats) > maxLazyFields {
		r.origins, r.formats = nil, nil
	}
	clear(r.origins)
	clear(r.formats)
	clear(r.room)
	r.room, r.metInvalidUTF8 = r.room[:0], false
}

type format struct {
	name  string
	value float64
}

// formatOf tells whole numbers apart by their field's name, or a price of 2.0 would make every count of 2 a fraction.
func formatOf(name string, value float64) format {
	if value != math.Trunc(value) || math.Abs(value) > maxSafeInteger {
		name = ""
	}
	return format{name, value}
}

// readWhole is for a value that was not surveyed.
func (r *reader) readWhole(name string, v *event.Value) goja.Value {
	defer func(was bool) { r.isLazy = was }(r.isLazy)
	r.isLazy = false
	return r.read(name, v)
}

// read converts the value of a field with a name.
func (r *reader) read(name string, v *event.Value) goja.Value {
	var object *goja.Object
	switch v.Kind() {
	case event.Bool:
		return r.vm.ToValue(v.IsTrue())
	case event.Number:
		return r.number(name, v)
	case event.String:
		return r.vm.ToValue(r.text(v.Text()))
	case event.Array:
		elements := make([]any, v.Len())
		for i, element := range v.Elements() {
			elements[i] = r.read(name, element)
		}
		object = r.vm.NewArray(elements...)
	case event.Object:
		if lazy := r.newLazyObject(v); lazy != nil {
			return lazy
		}
		object = r.vm.NewObject()
		for _, key := range inEngineOrder(v, make([]string, 0, 16)) {
			// A new object takes any definition, while an assignment to __proto__ would make no field.
			_ = object.DefineDataProperty(r.text(key), r.read(key, v.Field(key)), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_TRUE)
		}
	default:
		return goja.Null()
	}
	if r.origins == nil {
		r.origins = map[*goja.Object]*event.Value{}
	}
	r.origins[object] = v
	return object
}

// inEngineOrder appends an object's keys with the whole numbers first, and rising. goja would sort them so in quadratic time.
func inEngineOrder(object *event.Value, keys []string) []string {
	for key := range object.Fields() {
		keys = append(keys, key)
	}
	slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(indexOf(a), indexOf(b)) })
	return keys
}

// indexOf returns the array index that a key holds, or notAnIndex.
func indexOf(key string) uint64 {
	if key == "0" || key != "" && '1' <= key[0] && key[0] <= '9' {
		if index, err := strconv.ParseUint(key, 10, 32); err == nil {
			return index
		}
	}
	return notAnIndex
}

// text escapes the bytes that goja would replace with U+FFFD.
func (r *reader) text(text string) string {
	valid := event.ValidText(text)
	r.metInvalidUTF8 = r.metInvalidUTF8 || len(valid) != len(text)
	return valid
}

// number gives a BigInt for an integer that a Number would round.
func (r *reader) number(name string, v *event.Value) goja.Value {
	digits := v.Text()
	if isInteger(digits) {
		if n, err := strconv.ParseInt(digits, 10, 64); err == nil && -maxSafeInteger <= n && n <= maxSafeInteger {
			return r.vm.ToValue(n)
		}
		n, _ := new(big.Int).SetString(digits, 10) // the parser has checked them
		return r.vm.ToValue(n)
	}
	return r.vm.ToValue(r.noteFormat(name, v))
}

func isInteger(digits string) bool {
	return !strings.ContainsAny(digits, ".eE") && len(digits) <= maxBigIntDigits
}

func (r *reader) noteFormat(name string, v *event.Value) float64 {
	value := floatOf(v)
	if r.formats == nil {
		r.formats = map[format]*event.Value{}
	}
	key := formatOf(name, value)
	if other, known := r.formats[key]; known && other.Text() != v.Text() {
		v = nil
	}
	r.formats[key] = v
	return value
}

func floatOf(number *event.Value) float64 {
	value, _ := strconv.ParseFloat(number.Text(), 64) // one that is out of range is infinite, as in JavaScript
	return value
}
