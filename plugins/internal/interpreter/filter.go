package interpreter

import (
	"bytes"
	"cmp"
	"context"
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

// The kinds of frame that run a snippet on a payload, which is UTF-8 text or any bytes. The answer is outputData.
const (
	runOnText  byte = 'T'
	runOnBytes byte = 'B'
)

type filter struct {
	Settings
	source []byte
	pool   *Pool
}

var (
	_ node.Starter = (*filter)(nil)
	_ io.Closer    = (*filter)(nil)
)

// NewFilter makes a filter that runs a snippet on the payload. wrap makes what the host program is given from that snippet.
// It starts an interpreter only for validate, which has it check the snippet.
func NewFilter(s Settings, language Language, wrap func(snippet string) string, setup *node.Setup) (node.Filter, error) {
	f := &filter{Settings: s}
	setup.Traits.Ordered = s.Ordered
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
	if e.Unparsed() {
		return node.ErrUnparsed
	}
	input, kind := e.Message().Payload, runOnText
	if f.IsBinary() {
		kind = runOnBytes
	} else if !utf8.Valid(input) {
		return errors.New("the payload is not UTF-8; the format binary takes any bytes")
	}
	output, err := f.pool.Run(ctx, kind, input, f.Timeout)
	switch {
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
