package node_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
)

type forking func(ctx context.Context, out *node.Output) error

func (f forking) Read(ctx context.Context, out *node.Output) error { return f(ctx, out) }

func startForking(t *testing.T, read forking) *nodetest.Source {
	return nodetest.StartSource(t, node.DefineSource(node.Info{Name: "f", Codec: "line"}, func(struct{}, *node.Setup) (node.Source, error) { return read, nil }))
}

func TestForksKeepTheirOwnOrderAndAcknowledgements(t *testing.T) {
	const senders, each = 8, 200
	var acked atomic.Int64
	messages, err := startForking(t, func(ctx context.Context, out *node.Output) error {
		var all sync.WaitGroup
		errs := make([]error, senders)
		for sender := range senders {
			fork := out.Fork(ctx)
			all.Go(func() {
				for n := range each {
					sent := fork.Send(event.Message{Payload: fmt.Appendf(nil, "%d %d", sender, n)})
					errs[sender] = errors.Join(errs[sender], sent, fork.AfterAck(func() { acked.Add(1) }))
				}
			})
		}
		all.Wait()
		out.Drain(nil)
		return errors.Join(errs...)
	}).All()
	if err != nil || len(messages) != senders*each || acked.Load() != senders*each {
		t.Fatalf("%d messages came and %d were acknowledged, with %v", len(messages), acked.Load(), err)
	}
	var next [senders]int
	for _, m := range messages {
		var sender, n int
		if _, err := fmt.Sscanf(string(m.Payload), `{"message":"%d %d"}`, &sender, &n); err != nil || n != next[sender] {
			t.Fatalf("%s came out of order, or with %v", m.Payload, err)
		}
		next[sender]++
	}
}

func TestAnAbandonedForkAcknowledgesNothingAndHoldsUpNoOther(t *testing.T) {
	var wronglyAcked, laterAcked atomic.Bool
	abandoned := make(chan struct{})
	source := startForking(t, func(ctx context.Context, out *node.Output) error {
		brief, cancel := context.WithTimeout(ctx, 20*time.Millisecond)
		defer cancel()
		fork := out.Fork(brief)
		for fork.Send(event.Message{Payload: []byte("a")}) == nil {
			continue
		}
		if fork.AfterAck(func() { wronglyAcked.Store(true) }) == nil {
			return errors.New("the fork took a callback")
		}
		close(abandoned)
		err := errors.Join(out.Send(event.Message{Payload: []byte("b")}), out.AfterAck(func() { laterAcked.Store(true) }))
		out.Drain(nil)
		return err
	})
	_, _ = source.Take(1, time.Second)
	<-abandoned
	if _, err := source.All(); err != nil || wronglyAcked.Load() || !laterAcked.Load() {
		t.Errorf("the fork's callback ran: %t, and the later one: %t, with %v", wronglyAcked.Load(), laterAcked.Load(), err)
	}
}
