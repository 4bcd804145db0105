package javascript

import (
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dop251/goja"

	"github.com/numastash/numastash/pkg/event"
)

// maxLazyFields keeps the search for a field short.
const maxLazyFields = 64

// lazyObject is an object of the input whose fields are converted when the script asks for them. It refuses
// what only an ordinary object can do, which ends the run of a script in strict mode.
type lazyObject struct {
	reader *reader
	origin *event.Value
	fields []lazyField
}

type lazyField struct {
	key   string
	was   *event.Value
	value goja.Value // nil until it is read or set
}

var lazyObjectType = reflect.TypeFor[*lazyObject]()

// newLazyObject returns nil for one that is wide, or has keys that JavaScript would sort.
func (r *reader) newLazyObject(v *event.Value) *goja.Object {
	const roomToAdd = 2
	if !r.isLazy || v.Len() > maxLazyFields/2 {
		return nil
	}
	o := &lazyObject{reader: r, origin: v, fields: r.roomFor(v.Len() + roomToAdd)}
	for key, field := range v.Fields() {
		if indexOf(key) != notAnIndex {
			return nil
		}
		o.fields = append(o.fields, lazyField{key: key, was: field})
	}
	return r.vm.NewDynamicObject(o)
}

// roomFor spares most objects an allocation. They all end with the run.
func (r *reader) roomFor(fields int) []lazyField {
	if len(r.room)+fields > cap(r.room) {
		r.room = make([]lazyField, 0, 4*maxLazyFields)
	}
	start := len(r.room)
	r.room = r.room[:start+fields]
	return r.room[start : start : start+fields]
}

func (o *lazyObject) find(key string) int {
	for i := range o.fields {
		if o.fields[i].key == key {
			return i
		}
	}
	return -1
}

func (o *lazyObject) Get(key string) goja.Value {
	at := o.find(key)
	if at < 0 {
		return nil
	}
	field := &o.fields[at]
	if field.value == nil {
		field.value = o.reader.read(key, field.was)
	}
	return field.value
}

func (o *lazyObject) Set(key string, value goja.Value) bool {
	switch at := o.find(key); {
	case value == nil:
		return false
	case at >= 0:
		o.fields[at].value = value
	case len(o.fields) == maxLazyFields || indexOf(key) != notAnIndex || strings.ContainsRune(key, utf8.RuneError):
		return false
	default:
		o.fields = append(o.fields, lazyField{key, o.origin.Field(key), value})
	}
	return true
}

func (o *lazyObject) Has(key string) bool {
	return o.find(key) >= 0
}

func (o *lazyObject) Delete(key string) bool {
	o.fields = slices.DeleteFunc(o.fields, func(field lazyField) bool { return field.key == key })
	return true
}

func (o *lazyObject) Keys() []string {
	keys := make([]string, len(o.fields))
	for i := range o.fields {
		keys[i] = o.fields[i].key
	}
	return keys
}

// survey notes the formats of a value's numbers, as to read all of it would.
func (r *reader) survey(name string, v *event.Value) {
	for key, member := range v.Members() {
		if v.Kind() == event.Object {
			name = key
		}
		if kind := member.Kind(); kind >= event.Array {
			r.survey(name, member)
		} else if kind == event.Number && !isInteger(member.Text()) {
			r.noteFormat(name, member)
		}
	}
}

func (w *writer) lazyObject(o *lazyObject, depth int) (*event.Value, error) {
	written := w.event.NewObject()
	for i := 0; i < len(o.fields); i++ { //nolint:intrange // a toJSON may remove some
		field := o.fields[i]
		w.bytes += len(field.key) + len(`"":`)
		var v *event.Value
		var err error
		if field.value == nil {
			v, err = w.unread(field.was, depth)
		} else {
			v, err = w.write(field.key, field.value, field.was, depth)
		}
		if err != nil {
			return nil, err
		}
		if v != nil {
			written.Put(field.key, v)
		}
	}
	return written, nil
}

// unread gives what a value would be after the way to JavaScript and back.
func (w *writer) unread(v *event.Value, depth int) (*event.Value, error) {
	if err := w.spendOn(v, depth); err != nil {
		return nil, err
	}
	return w.event.Compact(v), nil
}

func (w *writer) spendOn(v *event.Value, depth int) error {
	if v.Kind() < event.Array {
		return w.spend(len(v.Text()) + len(","))
	}
	if err := w.open(depth + 1); err != nil {
		return err
	}
	for key, member := range v.Members() {
		if v.Kind() == event.Object {
			w.bytes += len(key) + len(`"":`)
		}
		if err := w.spendOn(member, depth+1); err != nil {
			return err
		}
	}
	return nil
}
