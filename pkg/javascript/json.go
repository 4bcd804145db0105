package javascript

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"github.com/dop251/goja"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/script"
)

// Our JSON.parse and JSON.stringify keep digits and order as dataList does, and obey the limits.
// With a reviver or a replacer they are goja's.

func (r *run) parse(call goja.FunctionCall) goja.Value {
	v, err := r.event.Parse(call.Argument(0).String())
	if _, ok := errors.AsType[*event.SyntaxError](err); ok {
		thrown, err := r.vm.New(r.builtins.Get("SyntaxError"), r.vm.ToValue(err.Error()))
		r.throw(err)
		panic(thrown)
	}
	if r.throw(err); call.Argument(1).ToBoolean() {
		return r.callNative("parse", call)
	}
	return r.reader.read("", v)
}

func (r *run) stringify(call goja.FunctionCall) goja.Value {
	if call.Argument(1).ToBoolean() {
		return r.callNative("stringify", call)
	}
	v, err := r.newWriter().write("", call.Argument(0), nil, 0)
	if r.throw(err); v == nil {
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

func (r *run) callNative(name string, call goja.FunctionCall) goja.Value {
	if r.isTrial && name == "stringify" { // it has no limit of size
		r.throw(r.outgrow())
	}
	method, _ := goja.AssertFunction(r.nativeJSON().Get(name))
	v, err := method(call.This, call.Arguments...)
	r.throw(err)
	return v
}
