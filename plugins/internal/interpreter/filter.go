// Package interpreter runs a user's snippet in a pool of long-lived processes, such as Python's.
//
// A process runs a small host program. It reads frames from file descriptor 3, and answers each on 4,
// so nothing that a snippet prints can get between them. A frame is a byte for its kind, the
// length of its content in four bytes (big-endian), and the content.
//
//	asked                         answered
//	C  check this source          O, or E with the mistake
//	L  load this source           the same
//	T  run it on this UTF-8 text  O with outputData, or E with the reason
//	B  run it on these bytes      the same
package interpreter

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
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

// Language says how to start an interpreter.
type Language struct {
	Target  string   // the Dockerfile's target that has it
	Program string   // the setting INTERPRETER
	Args    []string // they make it run the host program, which it finds in the file HostPath
	Host    string
	// Source makes what the host program is given from the user's snippet.
	Source func(snippet string) string
}

// HostPath leads to a file without a name, which cannot be left behind.
const HostPath = "/dev/fd/5"

const defaultWorkers = 4

type filter struct {
	Settings
	language Language
	pool     *pool
}

var (
	_ node.Starter = (*filter)(nil)
	_ io.Closer    = (*filter)(nil)
)

// NewFilter starts an interpreter only for validate, which has it check the snippet.
func NewFilter(s Settings, language Language, setup *node.Setup) (node.Filter, error) {
	f := &filter{Settings: s, language: language}
	setup.Traits.Ordered = s.Ordered
	setup.Traits.Waits = s.MostWorkers() > runtime.GOMAXPROCS(0) // for snippets that call a server
	snippet, err := s.Read(setup)
	if s.Ordered && s.Workers > 1 {
		err = errors.Join(err, config.Wrongf("WORKERS", "must be 1 beside %s", setup.Name("ORDERED")))
	}
	if err != nil {
		return f, err
	}
	path, err := exec.LookPath(language.Program)
	if err != nil {
		return f, f.explain(errors.Unwrap(err))
	}
	f.pool = &pool{script.NewPool(s.MostWorkers(), (*worker).reap), &launch{
		path: path, args: language.Args, env: environment(setup), host: language.Host, source: []byte(language.Source(snippet)),
		log: setup.Log, maxReplyBytes: setup.MaxRecordBytes,
	}}
	if !setup.Checking() {
		return f, nil
	}
	w, err := f.pool.start(context.Background(), check) // which runs none of the snippet
	if err == nil {
		w.stop()
	}
	return f, f.explain(err)
}

// Start starts the first interpreter, so that a wrong snippet stops start-up.
func (f *filter) Start(ctx context.Context) error {
	w, err := f.pool.start(ctx, load)
	if err == nil {
		f.pool.Put(w)
	}
	return f.explain(err)
}

func (f *filter) Close() error {
	for w := f.pool.Take(); w != nil; w = f.pool.Take() {
		w.stop()
	}
	return nil
}

// explain attributes an error of starting to the snippet or to the interpreter.
func (f *filter) explain(err error) error {
	if _, isMistake := errors.AsType[snippetError](err); isMistake || err == nil {
		return f.Wrong(err)
	}
	return config.Wrongf("INTERPRETER", "%s is %w (%s). Install it, or use the image with it: make image TARGET=%s",
		f.language.Program, node.ErrNotHere, err.Error(), f.language.Target)
}

// environment is the container's, in which the host's zone and locale change no result.
func environment(setup *node.Setup) []string {
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME")}
	for name, value := range setup.Variables().All() {
		env = append(env, name+"="+value)
	}
	return append(env, "TZ=UTC", "LC_ALL=C.UTF-8") // of two, the last stands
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
	output, err := f.pool.call(ctx, kind, input, f.Timeout)
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return f.TimedOut()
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
