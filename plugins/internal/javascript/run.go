package javascript

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/plugins/internal/script"
)

const maxCallDepth = 2000

// Result is what a script gave.
type Result struct {
	// Rows are the payloads that go on. A row that equals the one at its place in the input is that very value.
	Rows []*event.Value
	// MetInvalidUTF8 says that the script saw some bytes as the text \xNN.
	MetInvalidUTF8 bool
}

// run is one run of a program. Unless it is a [reusedRun], it has a runtime of its own, so nothing
// of one event reaches the next.
type run struct {
	*Program
	script   *goja.Program
	vm       *goja.Runtime
	builtins *goja.Object
	classes  *goja.Object // the collections, once a script has named one
	event    *event.Event
	reader   reader
	maxBytes int
	log      script.Log // only in a worker

	isTrial, isOutgrown bool
}

// Run runs the script with an array of rows as dataList, and changes none of them. The event gives
// the variables and makes the result's values.
func (p *Program) Run(ctx context.Context, e *event.Event, list *event.Value) (Result, error) {
	bytes := script.Size(list, script.TrialInputBytes) + script.Size(e.Metadata(), script.TrialInputBytes)
	if p.checks == nil || p.isSlow.Load() || bytes > script.TrialInputBytes {
		return p.runInWorker(ctx, e, list)
	}
	if p.reusable != nil {
		if result, ok, err := p.tryReusing(e, list); errors.Is(err, errOutgrown) {
			return p.runInWorker(ctx, e, list)
		} else if ok || err != nil {
			return result, err
		}
	}
	r := p.newRun(e, p.setup.MaxRecordBytes, p.setup.Now)
	r.isTrial = true
	started, allowed := time.Now(), min(script.TrialTime, p.timeout)
	timer := time.AfterFunc(allowed, func() { r.vm.Interrupt(nil) })
	result, err := r.do(list)
	if !timer.Stop() || r.isOutgrown || time.Since(started) > allowed {
		return p.runInWorker(ctx, e, list)
	}
	return result, err
}

func (p *Program) newRun(e *event.Event, maxBytes int, now func() time.Time) *run {
	vm := goja.New()
	vm.SetMaxCallStackSize(maxCallDepth)
	vm.SetTimeSource(now)
	vm.SetParserOptions(parser.WithDisableSourceMaps)
	r := &run{Program: p, script: p.code, vm: vm, builtins: vm.GlobalObject(), event: e, reader: reader{vm: vm}, maxBytes: maxBytes}
	vm.SetGlobalObject(vm.CreateObject(vm.NewDynamicObject(globals{r})))
	return r
}

func (r *run) do(list *event.Value) (Result, error) {
	var results []*event.Value
	err := r.guard(func() (err error) {
		if r.isTrial {
			r.installChecks()
		}
		results, err = r.evaluate(list)
		return err
	})
	if err != nil {
		return Result{}, r.explain(err)
	}
	return Result{Rows: results, MetInvalidUTF8: r.reader.metInvalidUTF8}, nil
}

// guard runs Go code that may call into the script, through a getter say, and catches all that goja then throws.
func (r *run) guard(do func() error) (err error) {
	call, _ := goja.AssertFunction(r.vm.ToValue(func(goja.FunctionCall) goja.Value {
		err = do()
		return nil
	}))
	if _, thrown := call(nil); thrown != nil {
		return thrown
	}
	return err
}

func (r *run) evaluate(list *event.Value) ([]*event.Value, error) {
	rows := r.reader.read("", list)
	if err := r.vm.GlobalObject().DefineDataProperty("dataList", rows, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_TRUE); err != nil {
		return nil, err
	}
	last, err := r.vm.RunProgram(r.script)
	if err != nil {
		return nil, err
	}
	result, err := r.result(last)
	switch {
	case err != nil:
		return nil, err
	case result.Kind() == event.Object:
		result = r.event.NewArray(result)
	case result.Kind() != event.Array:
		return nil, fmt.Errorf("the script must end with an array, an object or their JSON, such as dataList; but its last value is %s", result.Kind())
	}
	results := make([]*event.Value, result.Len())
	for i, row := range result.Elements() {
		if row.Equal(list.At(i)) {
			row = list.At(i)
		} else if row.Kind() == event.Null {
			return nil, fmt.Errorf("the result's element %d is null or undefined; leave a row out with filter", i)
		}
		results[i] = row
	}
	return results, nil
}

func (r *run) result(last goja.Value) (*event.Value, error) {
	if goja.IsString(last) {
		result, err := r.event.Parse(last.String())
		if err != nil {
			return nil, fmt.Errorf("the result is a string that is %w", err)
		}
		return result, nil
	}
	w, depth := &writer{run: r, isStrict: true}, 0
	if object, ok := last.(*goja.Object); ok && object.ClassName() == "Array" {
		depth-- // the list is no part of a payload
	}
	return w.write("", last, nil, depth)
}

func (r *run) explain(err error) error {
	if overflow, ok := errors.AsType[*goja.StackOverflowError](err); ok {
		return fmt.Errorf("%scalls are nested more than %d deep", lineOf(overflow.Stack()), maxCallDepth)
	}
	thrown, ok := errors.AsType[*goja.Exception](err)
	if !ok {
		return err
	}
	text := "the script threw something that has no text"
	_ = r.guard(func() error { // its toString may throw too
		text = thrown.Value().String()
		return nil
	})
	return errors.New(lineOf(thrown.Stack()) + text)
}

func lineOf(stack []goja.StackFrame) string {
	for _, frame := range stack {
		if frame.SrcName() == scriptName {
			return fmt.Sprintf("line %d: ", frame.Position().Line)
		}
	}
	return ""
}
