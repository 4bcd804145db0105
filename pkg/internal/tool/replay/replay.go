// Package replay sends dead letters through a pipeline again, each from the vertex at which it failed.
package replay

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/internal/host/runner"
	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/node"
)

// Options say how to replay.
type Options struct {
	runner.Options
	// At gives a vertex of the pipeline in place of one that letters name. Under "" it is for the lines that name none.
	At map[string]string
}

// Run replays the inputs, and writes what each vertex did to Stderr. For ctx and drain, see [runner.Run.Wait].
// The summary is nil if the pipeline could not start.
func Run(ctx, drain context.Context, p *pipeline.Pipeline, inputs []Input, options Options) (*Summary, error) {
	reading, stop := context.WithCancel(ctx)
	defer stop()
	summary := &Summary{}
	letters := &source{messages: make(chan event.Message), stopped: reading.Done(), stop: stop, summary: summary}
	run, err := runner.StartReplay(ctx, p, options.Options, letters)
	if err != nil {
		return nil, err
	}
	r := &reader{
		Options: options, pipeline: p, summary: summary, event: event.New(options.General.Limits()),
		masksFrom: map[string]bool{}, equalLines: map[event.ID]uint64{}, sent: map[event.ID]struct{}{},
	}
	if err := r.takeKeys(ctx, run); err != nil {
		stop()
		return nil, errors.Join(err, run.Wait(ctx, drain))
	}
	summary.watch(run.Stages)
	go func() { // it is not waited for, since nothing can interrupt a read of standard input
		defer close(letters.messages)
		r.readAll(inputs, letters.send)
	}()
	err = run.Wait(ctx, drain)
	run.WriteSummary(options.Stderr)
	if drain.Err() != nil {
		err = errors.Join(err, errors.New("the replay was interrupted before the end of the letters"))
	}
	return summary, err
}

func (r *reader) takeKeys(ctx context.Context, run *runner.Run) error {
	distinct := map[string]bool{}
	for _, v := range r.pipeline.Vertices {
		for _, sealKey := range run.SealKeys(v) {
			key, err := sealKey(ctx)
			if err != nil {
				return errors.New(r.pipeline.Redact(err.Error()))
			}
			if !distinct[string(key)] {
				r.keys = append(r.keys, key)
			}
			distinct[string(key)], r.masksFrom[v.Name] = true, true
		}
	}
	return nil
}

// source hands the letters to the pipeline.
type source struct {
	messages chan event.Message
	stopped  <-chan struct{}
	stop     func()
	summary  *Summary
}

const maxBatchBytes = 4 << 20

func (s *source) send(m event.Message) error {
	select {
	case s.messages <- m:
		return nil
	case <-s.stopped:
		return context.Canceled
	}
}

func (s *source) Read(_ context.Context, count int, timeout time.Duration) (node.Batch, error) {
	batch, bytes := node.Batch{}, 0
	batch.Ack = func() { s.summary.replayed.Add(int64(len(batch.Messages))) }
	for due := time.After(timeout); len(batch.Messages) < count && bytes < maxBatchBytes; {
		select {
		case m, isOpen := <-s.messages:
			if !isOpen {
				return orEnd(batch)
			}
			batch.Messages, bytes = append(batch.Messages, m), bytes+len(m.Payload)
		case <-s.stopped:
			return orEnd(batch)
		case <-due:
			return batch, nil
		}
	}
	return batch, nil
}

func orEnd(batch node.Batch) (node.Batch, error) {
	if batch.Messages == nil {
		return batch, io.EOF
	}
	return batch, nil
}

func (s *source) Stop() {
	s.stop()
}
