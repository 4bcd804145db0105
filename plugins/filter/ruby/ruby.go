// Package ruby is the filter that runs Ruby code, with Logstash's Event API.
package ruby

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"regexp"
	"runtime"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/interpreter"
	"github.com/numastash/numastash/plugins/internal/script"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:        "ruby",
	Interpreter: "ruby",
	Summary:     "Runs Ruby code on each event, with Logstash's Event API.",
	FailureTag:  "_rubyexception",
	Parses:      true,
	Logstash:    []logstash.Import{{Rewrite: fromLogstash}},
}, build)

type settings struct {
	Code                    string          `desc:"The code to run for each event, which it finds in the variable event."`
	Init                    string          `desc:"Code to run at start-up, before CODE."`
	Path                    string          `file:"true" desc:"A script that defines filter(event), in place of CODE. It is read at start-up."`
	ScriptParams            config.Document `desc:"A map that is given to the script's register."`
	TagOnException          string          `default:"_rubyexception" desc:"The tag for an event on which the code raises an exception."`
	TagWithExceptionMessage bool            `desc:"Adds another tag to such an event: the first, a colon and the exception's message."`
	Timeout                 time.Duration   `default:"10s" desc:"How long the code may take for one event."`
	Ordered                 bool            `desc:"Gives the code one event at a time and in order, as Logstash does with one pipeline worker."`
	Pool
}

// Pool has the settings of the interpreters. A vertex's steps share them where these are the same.
type Pool struct {
	Interpreter    string `default:"ruby" desc:"The program."`
	Workers        int    `default:"1" min:"1" desc:"The most interpreters that run at once. Each has its own variables."`
	MaxMemoryBytes int    `default:"268435456" min:"0" desc:"How much each interpreter may grow after start-up, beside forty times the event. 0 is without a limit."`
}

// source is a step as the host program gets it.
type source struct {
	Code   string          `json:"code,omitempty"`
	Init   string          `json:"init,omitempty"`
	Script string          `json:"script,omitempty"`
	Path   string          `json:"path,omitempty"`
	Params json.RawMessage `json:"params,omitempty"`
}

type filter struct {
	settings
	source []byte
	pool   *interpreter.Pool
	index  int // of the source in the pool
}

var (
	_ node.Starter     = (*filter)(nil)
	_ node.GroupFilter = (*filter)(nil)
	_ io.Closer        = (*filter)(nil)
)

// sharedVariable finds a class variable or a global one, which other steps can see.
var sharedVariable = regexp.MustCompile(`@@|\$[\pL_]`)

func build(s settings, setup *node.Setup) (_ node.Filter, err error) {
	f := &filter{settings: s}
	setup.Traits.Ordered = s.Ordered
	setup.Traits.Waits = s.Workers > runtime.GOMAXPROCS(0) // for code that calls a server
	setup.Traits.FailureTag = s.TagOnException
	setup.Traits.Tags = node.Tags{"*"}
	setup.Traits.Undecorated = func(output int) bool { return output > 0 }
	if f.source, err = s.read(setup); err != nil {
		return f, err
	}
	setup.Traits.SharesState = s.Ordered || sharedVariable.Match(f.source)
	if setup.Checking() {
		return f, attribute(check(s.language(), f.source, setup))
	}
	f.pool, err = node.Shared(setup, s.Pool, func() (*interpreter.Pool, error) {
		return interpreter.NewPool(s.language(), s.Workers, setup)
	})
	return f, err
}

func (s settings) read(setup *node.Setup) ([]byte, error) {
	var errs config.Checks
	params := s.ScriptParams.Value()
	errs.WrongIf((s.Code == "") == (s.Path == ""), "CODE", "or %s must be set, but not both", setup.Name("PATH"))
	errs.WrongIf(s.Init != "" && s.Path != "", "INIT", "is not for a script, which has register")
	errs.WrongIf(params != nil && params.Kind() != event.Object, "SCRIPT_PARAMS", "must be a map")
	errs.WrongIf(s.Timeout == 0, "TIMEOUT", "must be more than zero")
	errs.WrongIf(s.Ordered && s.Workers > 1, "WORKERS", "must be 1 beside %s", setup.Name("ORDERED"))
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	step := source{Code: s.Code, Init: s.Init, Path: s.Path, Params: json.RawMessage(params.Text())}
	if s.Path != "" {
		text, err := script.ReadFile(s.Path)
		if err != nil {
			return nil, config.Wrong("PATH", err)
		}
		step.Script = text
	}
	return json.Marshal(step)
}

// Start runs INIT, or the script with its register and its tests.
func (f *filter) Start(ctx context.Context) (err error) {
	f.index, err = f.pool.Load(ctx, f.source)
	return attribute(err)
}

func (f *filter) Close() error {
	f.pool.StopIdle()
	return nil
}

func (f *filter) Apply(ctx context.Context, e *event.Event) error {
	return interpreter.ApplyToOne(ctx, f, e)
}

func (f *filter) ApplyToGroup(ctx context.Context, events []*event.Event, errs []error) {
	requests := make([][]byte, len(events))
	for i, e := range events {
		requests[i] = request(f.index, e)
	}
	for i, outcome := range f.pool.Run(ctx, runOnEvents, requests, f.Timeout) {
		errs[i] = f.take(events[i], outcome)
	}
}

func (f *filter) take(e *event.Event, outcome interpreter.Outcome) error {
	err := outcome.Err
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return script.TimedOut(f.Timeout)
	}
	if err != nil {
		return err
	}
	reply, err := e.ParseBytes(outcome.Output)
	if err != nil {
		return err
	}
	return f.apply(e, reply, e.IsUTF8())
}

func fromLogstash(d *logstash.Draft) {
	if d.Find("code") == nil && d.Find("path") == nil {
		d.IsLeftOut = true
		d.Note("it is left out: without code or path, Logstash only logs an error, and applies none of its options")
		return
	}
	d.Note("its vertex has the image numastash:ruby, which make image TARGET=ruby builds")
	if d.Find("path") != nil {
		d.Ignore("Logstash does not run it for a script", "init")
	}
	if code := d.Find("code"); code != nil && code.Value.Text == "" {
		code.Value.Text = "nil"
	}
	d.HideEntries("script_params", "the parameter", func(key, _ string) bool { return config.LooksSecret(key) })
}
