package interpreter

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/xmldoc"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/script"
)

// Settings are embedded in a node's own.
type Settings struct {
	script.Settings
	Format  string `default:"text" oneof:"text,json,xml,binary" desc:"What inputData and outputData hold. With json and xml they are text, and outputData must be well-formed."`
	Workers int    `min:"1" desc:"The most interpreters that run at once. The default is one for each core, and at most 4."`
	Ordered bool   `desc:"Gives all events to one interpreter, one at a time and in order, for a script that remembers earlier ones."`
}

// IsBinary reports whether the snippet gets bytes, not text.
func (s Settings) IsBinary() bool {
	return s.Format == "binary"
}

// MostWorkers is Workers, or its default.
func (s Settings) MostWorkers() int {
	if s.Ordered {
		return 1
	}
	return cmp.Or(s.Workers, min(runtime.GOMAXPROCS(0), defaultWorkers))
}

const defaultWorkers = 4

// The kinds of frame that run a snippet on payloads, which are UTF-8 text or any bytes. The answer is outputData.
const (
	runOnText  byte = 'T'
	runOnBytes byte = 'B'
)

// lengthBytes come before each payload in a frame, and hold its length (big-endian).
const lengthBytes = 4

type filter struct {
	Settings
	source []byte
	pool   *Pool
}

var (
	_ node.Starter     = (*filter)(nil)
	_ node.GroupFilter = (*filter)(nil)
	_ io.Closer        = (*filter)(nil)
)

// NewFilter makes a filter that runs a snippet on the payload. wrap makes what the host program is given from that snippet.
// It starts an interpreter only for validate, which has it check the snippet.
func NewFilter(s Settings, language Language, wrap func(snippet string) string, setup *node.Setup) (node.Filter, error) {
	f := &filter{Settings: s}
	setup.Traits.Ordered, setup.Traits.SharesState = s.Ordered, s.Ordered
	setup.Traits.Waits = s.MostWorkers() > runtime.GOMAXPROCS(0) // for snippets that call a server
	snippet, err := s.Read(setup)
	if s.Ordered && s.Workers > 1 {
		err = errors.Join(err, config.Wrongf("WORKERS", "must be 1 beside %s", setup.Name("ORDERED")))
	}
	if err != nil {
		return f, err
	}
	f.source = []byte(wrap(snippet))
	f.pool, err = NewPool(language, s.MostWorkers(), setup)
	if err != nil || !setup.Checking() {
		return f, err
	}
	defer f.pool.StopIdle()
	_, err = f.pool.Check(f.source)
	return f, f.attribute(err)
}

// Start starts the first interpreter, so that a wrong snippet stops start-up.
func (f *filter) Start(ctx context.Context) error {
	_, err := f.pool.Load(ctx, f.source)
	return f.attribute(err)
}

func (f *filter) Close() error {
	f.pool.StopIdle()
	return nil
}

func (f *filter) attribute(err error) error {
	if _, isMistake := errors.AsType[SnippetError](err); isMistake {
		return f.Wrong(err)
	}
	return err
}

func (f *filter) Apply(ctx context.Context, e *event.Event) error {
	return ApplyToOne(ctx, f, e)
}

// ApplyToOne is Apply for a filter that works on groups.
func ApplyToOne(ctx context.Context, f node.GroupFilter, e *event.Event) error {
	errs := make([]error, 1)
	f.ApplyToGroup(ctx, []*event.Event{e}, errs)
	return errs[0]
}

func (f *filter) ApplyToGroup(ctx context.Context, events []*event.Event, errs []error) {
	kind := runOnText
	if f.IsBinary() {
		kind = runOnBytes
	}
	inputs := make([][]byte, 0, len(events))
	for i, e := range events {
		var input []byte
		if input, errs[i] = f.input(e); errs[i] == nil {
			inputs = append(inputs, input)
		}
	}
	outcomes := f.pool.Run(ctx, kind, inputs, f.Timeout)
	for i, e := range events {
		if errs[i] == nil {
			errs[i] = f.replace(e, inputs[0][lengthBytes:], outcomes[0])
			inputs, outcomes = inputs[1:], outcomes[1:]
		}
	}
}

func (f *filter) input(e *event.Event) ([]byte, error) {
	if e.Unparsed() {
		return nil, node.ErrUnparsed
	}
	payload := e.Message().Payload
	if !f.IsBinary() && !utf8.Valid(payload) {
		return nil, errors.New("the payload is not UTF-8; the format binary takes any bytes")
	}
	return append(binary.BigEndian.AppendUint32(make([]byte, 0, lengthBytes+len(payload)), uint32(len(payload))), payload...), nil
}

func (f *filter) replace(e *event.Event, input []byte, outcome Outcome) error {
	output := outcome.Output
	switch err := outcome.Err; {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return script.TimedOut(f.Timeout)
	case err != nil || bytes.Equal(input, output):
		return err
	case len(output) == 0:
		e.Drop()
		return nil
	}
	if err := f.check(e, output); err != nil {
		return fmt.Errorf("outputData is %w", err)
	}
	if err := e.SetBytes(output); err != nil {
		_ = e.SetBytes(input) // as it was
		return fmt.Errorf("outputData is %w", err)
	}
	return nil
}

func (f *filter) check(e *event.Event, output []byte) (err error) {
	switch {
	case !f.IsBinary() && !utf8.Valid(output):
		err = errors.New("not UTF-8")
	case f.Format == "json":
		_, err = e.ParseBytes(output)
	case f.Format == "xml":
		if err = xmldoc.Check(output, e.Limits()); err != nil {
			err = fmt.Errorf("not XML: %w", err)
		}
	}
	return err
}
