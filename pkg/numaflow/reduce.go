package numaflow

import (
	"context"

	"github.com/numaproj/numaflow-go/pkg/reducestreamer"
	"golang.org/x/sync/errgroup"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// ServeReduce serves a reducer for every kind of window at once, since a container is not told its vertex's.
//
// Fixed and sliding windows get the SDK's streaming server with or without streaming: true. The protocol
// is the same, and the plain server would keep every failed event in memory until its window closes.
func (p Pod) ServeReduce(ctx context.Context, reduction *node.Reduction) error {
	handler := reducestreamer.SimpleCreatorWithReduceStreamFn(alignedHandler{reduction}.reduce)
	servers, ctx := errgroup.WithContext(ctx)
	for _, at := range []Endpoint{Reduce, ReduceStream} {
		servers.Go(func() error {
			return serve(ctx, reducestreamer.NewServer(handler,
				reducestreamer.WithSockAddr(at.Socket(p.socketDir)), reducestreamer.WithServerInfoFilePath(at.infoFile(p.socketDir))))
		})
	}
	servers.Go(func() error { return p.serveSessions(ctx, reduction) })
	return servers.Wait()
}

type alignedHandler struct{ reduction *node.Reduction }

// reduce works on one window of one set of keys. If the stream breaks, Numaflow sends all of the window again.
func (h alignedHandler) reduce(ctx context.Context, keys []string, in <-chan reducestreamer.Datum, out chan<- reducestreamer.Message, md reducestreamer.Metadata) {
	span := node.Window{Start: md.IntervalWindow().StartTime(), End: md.IntervalWindow().EndTime(), Keys: keys}
	window := h.reduction.Open(span)
	defer window.Discard()
	emit := func(m event.Message) error {
		select {
		case out <- reducestreamer.NewMessage(m.Payload).WithKeys(m.Keys).WithTags(m.Tags):
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	// The window's methods fail only when ctx has ended.
	for {
		select {
		case d, open := <-in:
			if !open {
				_ = window.Close(ctx, emit)
				return
			}
			_ = window.Add(ctx, span, &event.Message{Payload: d.Value(), Keys: keys, EventTime: d.EventTime()}, emit)
		case <-ctx.Done():
			return
		}
	}
}
