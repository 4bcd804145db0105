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
