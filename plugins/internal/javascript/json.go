package javascript

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"github.com/dop251/goja"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/plugins/internal/script"
)

// Our JSON.parse and JSON.stringify keep digits and order as dataList does, and obey the limits.
// With a replacer, stringify is goja's.

func (r *run) parse(call goja.FunctionCall) goja.Value {
	v, err := r.event.Parse(call.Argument(0).String())
	if _, ok := errors.AsType[*event.SyntaxError](err); ok {
		thrown, err := r.vm.New(r.builtins.Get("SyntaxError"), r.vm.ToValue(err.Error()))
		r.throw(err)
		panic(thrown)
	}
	r.throw(err)
	parsed := r.reader.read("", v)
	reviver, ok := goja.AssertFunction(call.Argument(1))
	if !ok {
		return parsed
	}
	holder := r.vm.NewObject()
	r.throw(holder.Set("", parsed))
	return r.revive(holder, "", reviver)
}

// revive passes a field through a reviver, after all that is inside it.
func (r *run) revive(holder *goja.Object, key string, reviver goja.Callable) goja.Value {
	value := cmp.Or(holder.Get(key), goja.Undefined())
	if object, ok := value.(*goja.Object); ok && r.reader.origins[object] != nil {
		for _, inner := range object.Keys() {
			if revived := r.revive(object, inner, reviver); goja.IsUndefined(revived) {
				r.throw(object.Delete(inner))
			} else {
				r.throw(object.DefineDataProperty(inner, revived, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_TRUE))
			}
		}
	}
	revived, err := reviver(holder, r.vm.ToValue(key), value)
	r.throw(err)
	return revived
}

func (r *run) stringify(call goja.FunctionCall) goja.Value {
	if call.Argument(1).ToBoolean() {
		return r.stringifyNatively(call)
	}
	v, err := r.newWriter().write("", call.Argument(0), nil, 0)
	r.throw(err)
	if v == nil {
		return goja.Undefined()
	}
	text := v.AppendJSON(nil)
	if indent := indentOf(call.Argument(2)); indent != "" {
		if r.isTrial && len(text) > script.TrialInputBytes { // each line may gain thousands of spaces
			r.throw(r.outgrow())
		}
		var indented bytes.Buffer
		r.throw(json.Indent(&indented, text, "", indent))
		text = indented.Bytes()
	}
	return r.vm.ToValue(event.View(text))
}

func indentOf(space goja.Value) string {
	const longest = 10
	if goja.IsString(space) {
		return space.String()[:min(len(space.String()), longest)]
	}
	return strings.Repeat(" ", int(min(max(space.ToInteger(), 0), longest)))
}

func (r *run) nativeJSON() *goja.Object {
	return r.builtins.Get("JSON").ToObject(r.vm)
}

func (r *run) stringifyNatively(call goja.FunctionCall) goja.Value {
	if r.isTrial { // it has no limit of size
		r.throw(r.outgrow())
	}
	method, _ := goja.AssertFunction(r.nativeJSON().Get("stringify"))
	v, err := method(call.This, call.Arguments...)
	r.throw(err)
	return v
}
