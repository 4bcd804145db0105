package conformance

import (
	"slices"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/harness"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

// Destination is a new, empty destination, and the sink that writes to it.
type Destination struct {
	Command harness.Command
	// Stored returns the records that have arrived, in any order.
	Stored func() []string
	// Outage is nil if the destination cannot be down.
	Outage Outage
	// Unacceptable is a payload that the sink must reject; nil if it takes all.
	Unacceptable []byte
}

// Sink runs the suite. It makes a destination for each scenario.
func Sink(t *testing.T, newDestination func(t *testing.T) Destination) {
	runAtOnce(t, map[string]func(*writer){
		"each message is stored once":              storedOnce,
		"what was acknowledged survives a kill":    survivesKill,
		"a destination that is down loses nothing": destinationDown,
		"a rejected message blocks":                rejectedBlocks,
		"or goes to the fallback sink alone":       rejectedFallsBack,
	}, func(t *testing.T) *writer { return &writer{Destination: newDestination(t), t: t} })
}

type writer struct {
	Destination
	t    *testing.T
	sink *harness.Sink
}

func (w *writer) start(onReject string) {
	w.t.Helper()
	var err error
	w.sink, err = harness.StartSink(w.t.Context(), prepare(w.t, w.Command, map[string]string{config.Prefix(w.Command.Args[1]) + "ON_REJECT": onReject}), wire.Sink)
	check(w.t, err)
	sink := w.sink
	w.t.Cleanup(func() { _ = sink.Close() }) // finish checks how it ends
}

// offer writes once, and returns what must be tried again.
func (w *writer) offer(batch []event.Message) (failed []event.Message) {
	w.t.Helper()
	results, err := w.sink.Write(w.t.Context(), batch)
	check(w.t, err)
	for i, result := range results {
		if result.Status == node.Failed {
			failed = append(failed, batch[i])
		} else if result.Status != node.Stored {
			w.t.Fatalf("%s got the answer %+v", batch[i].Payload, result)
		}
	}
	return failed
}

func (w *writer) retryAll(batch []event.Message) {
	w.t.Helper()
	for deadline := time.Now().Add(timeout); len(batch) > 0; batch = w.offer(batch) {
		if time.Now().After(deadline) {
			w.t.Fatalf("%d messages keep failing", len(batch))
		}
	}
}

func batchOf(from, to int) []event.Message {
	var payloads []string
	for _, record := range records(from, to) {
		payloads = append(payloads, `{"message":"`+record+`"}`)
	}
	return nodetest.Messages(payloads...)
}

// finish stops the sink, and checks that it stored the records below count.
func (w *writer) finish(count int, mayRepeat bool) {
	w.t.Helper()
	check(w.t, w.sink.Close())
	copies := make([]int, count)
	for _, record := range w.Stored() {
		copies[numberOf(w.t, record)]++
	}
	if n := slices.IndexFunc(copies, func(c int) bool { return c == 0 || c > 1 && !mayRepeat }); n >= 0 {
		w.t.Fatalf("the record %d is stored %d times", n, copies[n])
	}
}

func storedOnce(w *writer) {
	w.start("block")
	for batch := range slices.Chunk(batchOf(0, 2001), 500) {
		if failed := w.offer(batch); len(failed) > 0 {
			w.t.Fatalf("%d messages failed", len(failed))
		}
	}
	w.finish(2001, false)
}

func survivesKill(w *writer) {
	w.start("block")
	for batch := range slices.Chunk(batchOf(0, 1500), 500) {
		w.retryAll(batch)
		w.sink.Kill()
	}
	w.retryAll(batchOf(1500, 1501))
	w.finish(1501, true)
}

// An outage is no reason to reject, so nothing may go to the fallback sink.
func destinationDown(w *writer) {
	if w.Outage == nil {
		w.t.Skip("this destination cannot be down")
	}
	w.Outage.SetDown(true)
	w.start("fallback")
	failed := w.offer(batchOf(0, 500))
	w.Outage.SetDown(false)
	w.retryAll(failed)
	w.Outage.DownAfter(10)
	failed = w.offer(batchOf(500, 1000))
	time.Sleep(shortWait)
	w.Outage.SetDown(false)
	w.retryAll(failed)
	w.finish(1000, true)
}

func (w *writer) offerUnacceptable(onReject string, want node.Status) {
	w.t.Helper()
	if w.Unacceptable == nil {
		w.t.Skip("this sink takes every message")
	}
	w.start(onReject)
	results, err := w.sink.Write(w.t.Context(), slices.Insert(batchOf(0, 2), 1, nodetest.Messages(string(w.Unacceptable))...))
	check(w.t, err)
	if results[0].Status != node.Stored || results[1].Status != want || results[2].Status != node.Stored {
		w.t.Fatalf("the answers are %+v", results)
	}
	w.finish(2, false)
}

func rejectedBlocks(w *writer) {
	w.offerUnacceptable("block", node.Failed)
}

func rejectedFallsBack(w *writer) {
	w.offerUnacceptable("fallback", node.Fallback)
}
