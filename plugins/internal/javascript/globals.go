package javascript

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/dop251/goja"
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
		return r.reader.read(name, variable)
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
			if v, err := r.newWriter().write("", object, nil, 0); err == nil && v != nil {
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
