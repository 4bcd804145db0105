// Package local runs one node as a Unix filter: one message a line, in order.
package local

import (
	"context"
	"errors"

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
	output := f.output("")
	filter := &flow.Stage{Name: name, Mapper: mapper, Edges: []flow.Edge{{To: output}}}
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
