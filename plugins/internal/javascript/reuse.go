package javascript

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/parser"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/idle"
	"github.com/numastash/numastash/plugins/internal/script"
)

// To set up a runtime costs many times what a short script does, so most scripts first run in one that is used again.
// Its built-ins are frozen and its globals are new for each run, so nothing is left for the next event. The script is
// compiled in strict mode, in which a write to something frozen throws. After any error, a fresh runtime decides.

//go:embed freeze.js
var freezeText string

var freeze = sync.OnceValue(func() *goja.Program { return goja.MustCompile("freeze", freezeText, true) })

// couldTell finds what would act otherwise in strict mode, or among frozen built-ins, without ending in an error.
var couldTell = regexp.MustCompile(
	`\b(arguments|caller|finally|async|Promise|stack|use strict|isFrozen|isSealed|isExtensible|getPrototypeOf|getOwnPropertyDescriptors?|__define.etter__)\b`)

// reusable is a script as it is compiled for a [reusedRun].
type reusable struct {
	code       *goja.Program
	vars       []string // those that it declares outside any function
	hasPattern bool
	runs       idle.List[reusedRun]
}

// idleRuns has an [idle.List] for each set of checks. Scripts share them, because a runtime takes about a megabyte.
var idleRuns sync.Map

func runsWith(c *checks) idle.List[reusedRun] {
	runs, _ := idleRuns.LoadOrStore(fmt.Sprint(*c), idle.NewList[reusedRun]())
	return runs.(idle.List[reusedRun])
}

// compileForReuse returns nil for a script that needs a fresh runtime.
func compileForReuse(text string, checks *checks) *reusable {
	if checks == nil || couldTell.MatchString(text) {
		return nil
	}
	tree, err := goja.Parse(scriptName, "{"+text+"\n}", parser.WithDisableSourceMaps) // the block takes its declarations away with it
	if err != nil {
		return nil
	}
	// A class is strict anywhere, so it must not set an undeclared variable, as [reusedGlobals] would let it.
	if has[ast.ThisExpression](tree) || has[ast.ClassLiteral](tree) {
		return nil
	}
	script.Each(tree.Body, func(c *ast.CatchStatement) { // no error may go unnoticed
		c.Body.List = slices.Insert(c.Body.List, 0, ast.Statement(&ast.ThrowStatement{Throw: c.Catch, Argument: &ast.NullLiteral{Idx: c.Catch}}))
	})
	s := &reusable{hasPattern: has[ast.RegExpLiteral](tree), runs: runsWith(checks)}
	for _, declaration := range tree.DeclarationList {
		for _, binding := range declaration.List {
			name, isName := binding.Target.(*ast.Identifier)
			if !isName {
				return nil
			}
			s.vars = append(s.vars, name.Name.String())
		}
	}
	if s.code, err = goja.CompileAST(tree, true); err != nil { // strict mode forbids something
		return nil
	}
	return s
}

func has[Node any](tree *ast.Program) (found bool) {
	script.Each(tree.Body, func(*Node) { found = true })
	return found
}

// reusedRun is a run that serves one event after another.
type reusedRun struct {
	*run
	start   goja.Callable // evaluates list
	timer   *time.Timer
	globals map[string]goja.Value
	list    *event.Value
	results []*event.Value
	// The one thing of the built-ins that cannot be frozen: its exec can be replaced, and its flags deleted.
	patterns     *goja.Object
	exec         goja.Value
	patternNames int
	isDamaged    bool // a script has done so
}

func (p *Program) takeReused(maxBytes int, now func() time.Time, isTrial bool) (*reusedRun, error) {
	r := p.reusable.runs.Take()
	if r == nil {
		return p.newReusedRun(maxBytes, now, isTrial)
	}
	r.Program, r.script, r.maxBytes = p, p.reusable.code, maxBytes
	r.vm.SetTimeSource(now)
	return r, nil
}

func (p *Program) keep(r *reusedRun) {
	if !r.isDamaged {
		p.reusable.runs.Put(r)
	}
}

func (p *Program) newReusedRun(maxBytes int, now func() time.Time, isTrial bool) (*reusedRun, error) {
	r := &reusedRun{run: p.newRun(nil, maxBytes, now), globals: map[string]goja.Value{}}
	r.script, r.isTrial, r.reader.isLazy = p.reusable.code, isTrial, true
	r.start, _ = goja.AssertFunction(r.vm.ToValue(func(goja.FunctionCall) goja.Value {
		results, err := r.evaluate(r.list)
		r.throw(err)
		r.results = results
		return nil
	}))
	r.timer = time.AfterFunc(time.Hour, func() { r.vm.Interrupt(nil) })
	r.timer.Stop()
	return r, r.guard(func() error {
		if isTrial {
			r.installChecks()
		}
		r.collection("java")
		r.throw(r.builtins.Delete("globalThis")) // it would lead to this run's globals
		r.patterns = r.builtins.Get("RegExp").ToObject(r.vm).Get("prototype").ToObject(r.vm)
		r.exec, r.patternNames = r.patterns.Get("exec"), len(r.patterns.GetOwnPropertyNames())
		function, err := r.vm.RunProgram(freeze())
		if err == nil {
			call, _ := goja.AssertFunction(function)
			_, err = call(goja.Undefined(), r.builtins, r.classes)
		}
		return err
	})
}

// do reports whether it has the result.
func (r *reusedRun) do(e *event.Event, list *event.Value) (Result, bool) {
	r.event, r.list, r.isOutgrown = e, list, false
	defer r.forget()
	if !list.IsUTF8() {
		return Result{}, false
	}
	r.reader.survey("", list)
	r.vm.SetGlobalObject(r.vm.NewDynamicObject(reusedGlobals{r}))
	for _, name := range r.reusable.vars {
		r.globals[name] = goja.Undefined()
	}
	_, err := r.start(nil)
	r.isDamaged = !r.isIntact()
	return Result{Rows: r.results, MetInvalidUTF8: r.reader.metInvalidUTF8}, err == nil && !r.isDamaged
}

func (r *reusedRun) isIntact() bool {
	return r.patterns.Get("exec") == r.exec && (!r.reusable.hasPattern || len(r.patterns.GetOwnPropertyNames()) == r.patternNames)
}

func (r *reusedRun) forget() {
	r.vm.ClearInterrupt()
	clear(r.globals)
	r.reader.forget()
	r.event, r.list, r.results = nil, nil, nil
}

// reusedGlobals is the global object of one run. It claims to have every name, so that a script may set a variable that it has not declared.
type reusedGlobals struct{ *reusedRun }

func (g reusedGlobals) Get(name string) goja.Value {
	if g.globals[name] == nil {
		g.globals[name] = g.find(name)
	}
	return g.globals[name]
}

func (g reusedGlobals) Set(name string, v goja.Value) bool {
	g.globals[name] = v
	return true
}

func (reusedGlobals) Has(string) bool    { return true }
func (reusedGlobals) Delete(string) bool { return false }
func (reusedGlobals) Keys() []string     { return nil }

// tryReusing is a trial in a runtime that is used again. Without a result or errOutgrown, it leaves the run to a fresh runtime.
func (p *Program) tryReusing(e *event.Event, list *event.Value) (result Result, ok bool, err error) {
	r, err := p.takeReused(p.setup.MaxRecordBytes, p.setup.Now, true)
	if err != nil {
		return Result{}, false, err
	}
	started, allowed := time.Now(), min(script.TrialTime, p.timeout)
	r.timer.Reset(allowed)
	result, ok = r.do(e, list)
	if !r.timer.Stop() || r.isOutgrown || time.Since(started) > allowed { // a match may have given up before a late timer fires
		ok, err = false, errOutgrown
	}
	p.keep(r)
	return result, ok, err
}
