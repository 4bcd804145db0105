// Package interpreter runs users' snippets in a pool of long-lived processes, such as Python's.
//
// A process runs a small host program. It reads frames from file descriptor 3, and answers each on 4,
// so nothing that a snippet prints can get between them. A frame is a byte for its kind, the
// length of its content in four bytes (big-endian), and the content.
//
//	asked                                  answered
//	C  check this source                   O, or E with the mistake
//	L  load this source                    the same
//	any other: run a source on each input  for each, O with the result, or E with the reason
//
// The kind says how a frame's inputs are told apart. A host writes each answer before it starts on the next input,
// so that a crash or a timeout costs one event. Only an input that began in the instant of the one before's timeout runs again.
// Before it answers, a host may send a question, Q, and gets O or E from [Language].Answer.
package interpreter

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/script"
)

// Language says how to start an interpreter.
type Language struct {
	Target  string   // the Dockerfile's target that has it
	Program string   // the setting INTERPRETER
	Args    []string // they make it run the host program, which it finds in the file HostPath
	Host    string
	// Answer is for a host program that asks questions.
	Answer func(question string) (string, error)
}

// HostPath leads to a file without a name, which cannot be left behind.
const HostPath = "/dev/fd/5"

// Starting may include a compiler, or heavy imports.
const startTimeout = 2 * time.Minute

// Pool starts interpreters as they are needed, and replaces those that end. Each holds all the sources that were loaded.
type Pool struct {
	workers *script.Pool[worker]
	launch  *launch
	sources [][]byte
}

// NewPool starts no interpreter yet.
func NewPool(language Language, mostWorkers int, setup *node.Setup) (*Pool, error) {
	path, err := exec.LookPath(language.Program)
	if err != nil {
		return nil, language.notHere(errors.Unwrap(err))
	}
	return &Pool{
		workers: script.NewPool(mostWorkers, (*worker).reap),
		launch:  &launch{Language: language, path: path, env: environment(setup), log: setup.Log, maxReplyBytes: setup.MaxRecordBytes},
	}, nil
}

func (l Language) notHere(cause error) error {
	return config.Wrongf("INTERPRETER", "%s is %w (%s). Install it, or use the image with it: make image TARGET=%s",
		l.Program, node.ErrNotHere, cause.Error(), l.Target)
}

// environment is the container's, in which the host's zone and locale change no result.
func environment(setup *node.Setup) []string {
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME")}
	for name, value := range setup.Variables().All() {
		env = append(env, name+"="+value)
	}
	return append(env, "TZ=UTC", "LC_ALL=C.UTF-8") // of two, the last stands
}

// Check runs none of a source, and returns what the host program remarks on it.
// An error is a [SnippetError], or else attributed to the option INTERPRETER.
func (p *Pool) Check(source []byte) (remark []byte, err error) {
	return p.prepare(context.Background(), check, source)
}

// Load adds a source, and returns its index. It must not be called after [Pool.Run]. Its errors are those of [Pool.Check].
func (p *Pool) Load(ctx context.Context, source []byte) (index int, err error) {
	if _, err := p.prepare(ctx, load, source); err != nil {
		return 0, err
	}
	p.sources = append(p.sources, source)
	return len(p.sources) - 1, nil
}

func (p *Pool) prepare(ctx context.Context, kind byte, source []byte) ([]byte, error) {
	outcome := p.Run(ctx, kind, [][]byte{source}, startTimeout)[0]
	reply, err := outcome.Output, outcome.Err
	if err == nil {
		return reply, nil
	}
	if kind == load {
		p.StopIdle() // a node that has not started is never closed
	}
	if _, isMistake := errors.AsType[SnippetError](err); isMistake {
		return nil, err
	}
	return nil, p.launch.notHere(explainSlowStart(err))
}

func explainSlowStart(err error) error {
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return fmt.Errorf("it did not start within %s", startTimeout)
	}
	return err
}

// maxFrameBytes is passed only by a frame with one input. An interpreter holds a whole frame at once.
const maxFrameBytes = 256 << 10

// Run has an interpreter work on the inputs in order, and returns an outcome for each. The timeout
// is for one input, and leaves out the wait for an interpreter.
func (p *Pool) Run(ctx context.Context, kind byte, inputs [][]byte, timeout time.Duration) []Outcome {
	if err := p.workers.Acquire(ctx, 1); err != nil {
		return slices.Repeat([]Outcome{{Err: err}}, len(inputs))
	}
	defer p.workers.Release(1)
	outcomes := make([]Outcome, 0, len(inputs))
	for len(outcomes) < len(inputs) {
		w, err := p.take(ctx)
		if err != nil {
			outcomes = append(outcomes, Outcome{Err: err})
			continue
		}
		outcomes = w.call(ctx, kind, firstFrame(inputs[len(outcomes):]), timeout, outcomes)
		p.workers.Put(w)
	}
	return outcomes
}

func firstFrame(inputs [][]byte) [][]byte {
	bytes := 0
	for i, input := range inputs {
		if bytes += len(input); bytes > maxFrameBytes && i > 0 {
			return inputs[:i]
		}
	}
	return inputs
}

func (p *Pool) take(ctx context.Context) (*worker, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if w := p.workers.Take(); w != nil {
		return w, nil
	}
	w, err := p.start(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot start an interpreter: %w", explainSlowStart(err))
	}
	return w, nil
}

func (p *Pool) start(ctx context.Context) (*worker, error) {
	w, err := p.launch.start()
	if err != nil {
		return nil, err
	}
	for _, source := range p.sources {
		if err := w.call(ctx, load, [][]byte{source}, startTimeout, nil)[0].Err; err != nil {
			w.stop()
			return nil, err
		}
	}
	return w, nil
}

// StopIdle ends the interpreters that are not at work.
func (p *Pool) StopIdle() {
	for w := p.workers.Take(); w != nil; w = p.workers.Take() {
		w.stop()
	}
}
