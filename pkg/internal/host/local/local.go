// Package local runs one node as a Unix filter: one message a line, in order.
package local

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/internal/engine/flow"
	"github.com/numastash/numastash/pkg/node"
)

// A sink here has no cluster to wait for it, so it soon reports a failure.
const sinkRetries = 3

// Filter is a node between standard input and standard output.
type Filter struct {
	Host *node.Host
	// Envelope writes each message with its tags, keys, event time and metadata.
	Envelope bool
}

// Source prints what a source reads. For ctx and drain, see [flow.Run].
func (f Filter) Source(ctx, drain context.Context, name string, feed *node.Feed) error {
	return run(ctx, drain, name, feed, f.output(""))
}

// Map prints what a filter makes of each line.
func (f Filter) Map(ctx, drain context.Context, name string, mapper *node.Mapper) error {
	output := &flow.Stage{Name: "standard output", Sink: pageWriter{f.Host.Stdout}}
	filter := &flow.Stage{Name: name, Mapper: newPageMapper(mapper, f.Envelope), Edges: []flow.Edge{{To: output}}}
	return run(ctx, drain, "--local", f.Host.NewLineFeed(), filter, output)
}

// Sink stores each line. It prints what the sink hands to a fallback or onSuccess sink, labelled so.
func (f Filter) Sink(ctx, drain context.Context, name string, writer *node.Writer) error {
	sink := &flow.Stage{
		Name: name, Sink: writer, Retry: flow.Retry{Steps: sinkRetries},
		Fallback: f.output("fallback"), OnSuccess: f.output("onSuccess"),
	}
	return run(ctx, drain, "--local", f.Host.NewLineFeed(), sink, sink.Fallback, sink.OnSuccess)
}

func (f Filter) output(label string) *flow.Stage {
	return &flow.Stage{Name: "standard output", Sink: newPrinter(f.Host.Stdout, f.Envelope, label)}
}

// run leads the feed into the first stage.
func run(ctx, drain context.Context, name string, feed *node.Feed, stages ...*flow.Stage) error {
	source := &flow.Stage{Name: name, Source: feed, Edges: []flow.Edge{{To: stages[0]}}}
	return errors.Join(flow.Run(ctx, drain, append(stages, source)), feed.Close())
}

// Reduce prints what a reducer makes of all the lines, as one window.
func (f Filter) Reduce(ctx, drain context.Context, name string, reduction *node.Reduction) error {
	w := &wholeInput{reduction: reduction, printer: newPrinter(f.Host.Stdout, f.Envelope, "")}
	err := run(ctx, drain, "--local", f.Host.NewLineFeed(), &flow.Stage{Name: name, Sink: w})
	if ctx.Err() != nil || w.window == nil || w.failed {
		return err
	}
	return errors.Join(err, w.window.Close(ctx, w.emit), w.print())
}

// wholeInput is a window that grows to hold every event.
type wholeInput struct {
	reduction *node.Reduction
	printer   *printer
	span      node.Window
	window    node.OpenWindow
	outputs   []event.Message
	stored    []node.Result
	failed    bool
}

func (w *wholeInput) Write(ctx context.Context, batch []event.Message) (_ []node.Result, err error) {
	defer func() { w.failed = err != nil }()
	for i := range batch {
		own := node.Window{Start: batch[i].EventTime, End: batch[i].EventTime.Add(time.Millisecond)}
		if w.window == nil {
			w.span, w.window = own, w.reduction.Open(own)
		}
		w.span = w.span.Hull(own)
		if err := w.window.Add(ctx, w.span, &batch[i], w.emit); err != nil {
			return nil, err
		}
	}
	w.stored = slices.Grow(w.stored[:0], len(batch))[:len(batch)]
	return w.stored, w.print()
}

func (w *wholeInput) emit(m event.Message) error {
	w.outputs = append(w.outputs, m)
	if len(w.outputs) < flow.DefaultBatchSize {
		return nil
	}
	return w.print()
}

func (w *wholeInput) print() (err error) {
	if len(w.outputs) > 0 {
		_, err = w.printer.Write(context.Background(), w.outputs)
		w.outputs = w.outputs[:0]
	}
	return err
}
