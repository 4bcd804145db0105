package javascript

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"strings"
	"sync"

	"github.com/dop251/goja"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/plugins/internal/script"
)

//go:embed collections.js
var collectionsText string

var collections = sync.OnceValue(func() *goja.Program { return goja.MustCompile("collections", collectionsText, true) })

// globals is the prototype of the global object. It makes a global when a script first names it,
// since most scripts name few, and every run starts afresh.
type globals struct{ *run }

func (g globals) Get(name string) goja.Value {
	v := g.find(name)
	if v != nil {
		g.define(name, v)
	}
	return v
}

func (g globals) Has(name string) bool      { return g.Get(name) != nil }
func (globals) Set(string, goja.Value) bool { return false }
func (globals) Delete(string) bool          { return true }
func (globals) Keys() []string              { return nil }

func (r *run) define(name string, v goja.Value) {
	_ = r.vm.GlobalObject().DefineDataProperty(name, v, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE) // a script may have frozen it
}

func (r *run) find(name string) goja.Value {
	switch name {
	case "globalThis":
		return r.vm.GlobalObject()
	case "log":
		return r.withMethods(r.vm.NewObject(), methods{"debug": r.debug})
	case "JSON":
		return r.withMethods(r.vm.CreateObject(r.nativeJSON()), methods{"parse": r.parse, "stringify": r.stringify})
	case "ArrayList", "HashMap", "HashSet", "java", "Java":
		return r.collection(name)
	}
	if builtin := r.builtins.Get(name); builtin != nil {
		return builtin
	}
	if variable := r.event.Variable(name); variable != nil {
		return r.reader.readWhole(name, variable)
	}
	return nil
}

type methods map[string]func(goja.FunctionCall) goja.Value

func (r *run) withMethods(object *goja.Object, all methods) *goja.Object {
	for name, method := range all {
		r.throw(object.Set(name, method))
	}
	return object
}

// throw raises an error, if there is one, in the script.
func (r *run) throw(err error) {
	switch err.(type) { //nolint:errorlint // goja's own come unwrapped, and must go back so
	case nil:
	case *goja.Exception, *goja.InterruptedError, *goja.StackOverflowError:
		panic(err)
	default:
		panic(r.vm.NewTypeError("%v", err))
	}
}

func (r *run) collection(name string) goja.Value {
	if r.classes == nil {
		classes, err := r.vm.RunProgram(collections())
		r.throw(err)
		r.classes = classes.ToObject(r.vm)
	}
	return r.classes.Get(name)
}

func (r *run) debug(call goja.FunctionCall) goja.Value {
	texts := make([]string, len(call.Arguments))
	for i, argument := range call.Arguments {
		if object, ok := argument.(*goja.Object); ok && object.ClassName() != "Error" {
			if v, err := (&writer{run: r}).write("", object, nil, 0); err == nil && v != nil {
				texts[i] = v.Text()
				continue
			}
		}
		texts[i] = argument.String()
	}
	if r.isTrial {
		r.throw(r.outgrow())
	}
	r.log("log.debug", "text", strings.Join(texts, " "))
	return goja.Undefined()
}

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
	parsed := r.reader.readWhole("", v)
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
	v, err := (&writer{run: r}).write("", call.Argument(0), nil, 0)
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
