package flow_test

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/internal/engine/flow"
	"github.com/numastash/numastash/pkg/node"
)

// counter is a source of the numbers below total.
type counter struct {
	total       int64
	err         error
	read, acked atomic.Int64
	stopped     atomic.Bool
}

func (c *counter) Read(_ context.Context, count int, _ time.Duration) (node.Batch, error) {
	var messages []event.Message
	for len(messages) < count && c.read.Load() < c.total && !c.stopped.Load() {
		messages = append(messages, event.Message{Payload: strconv.AppendInt(nil, c.read.Add(1)-1, 10)})
	}
	if len(messages) == 0 {
		return node.Batch{}, cmp.Or(c.err, io.EOF)
	}
	return node.Batch{Messages: messages, Ack: func() { c.acked.Add(int64(len(messages))) }}, nil
}

func (c *counter) Stop() { c.stopped.Store(true) }

// store is a sink that waits for its gate, if it has one.
type store struct {
	gate   chan struct{}
	status node.Status
	got    []int
	calls  []time.Time
}

func (s *store) Write(ctx context.Context, batch []event.Message) ([]node.Result, error) {
	if s.gate != nil {
		select {
		case <-s.gate:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	s.calls = append(s.calls, time.Now())
	results := make([]node.Result, len(batch))
	for i, m := range batch {
		n, _ := strconv.Atoi(string(m.Payload))
		s.got, results[i] = append(s.got, n), node.Result{Status: s.status, Reason: "it is down"}
	}
	return results, nil
}

// uneven is a map whose earlier batches take longer.
type uneven struct{}

func (uneven) Map(_ context.Context, batch []event.Message) ([]event.Message, int, error) {
	n, _ := strconv.Atoi(string(batch[0].Payload))
	time.Sleep(time.Duration(1000-n) * time.Millisecond)
	return batch, 0, nil
}

// stepper adds 100 to each number, and tags those below 10,000. It wipes the slices that it takes back.
type stepper struct{ lent, most atomic.Int64 }

func (s *stepper) Map(_ context.Context, batch []event.Message) (out []event.Message, _ int, _ error) {
	for _, m := range batch {
		n, _ := strconv.Atoi(string(m.Payload))
		if m = (event.Message{Payload: []byte(strconv.Itoa(n + 100))}); n+100 < 10_000 {
			m.Tags = []string{"again"}
		}
		out = append(out, m)
	}
	s.most.Store(max(s.most.Load(), s.lent.Add(1)))
	return out, 0, nil
}

func (s *stepper) Recycle(out []event.Message) {
	clear(out)
	s.lent.Add(-1)
}

func source(c *counter, to ...*flow.Stage) *flow.Stage {
	s := &flow.Stage{Name: "in", Source: c, BatchSize: 10}
	for _, next := range to {
		s.Edges = append(s.Edges, flow.Edge{To: next})
	}
	return s
}

func sink(s *store) *flow.Stage {
	return &flow.Stage{Name: "out", Sink: s, BatchSize: 10, BufferLength: 20}
}

func start(ctx, drain context.Context, stages ...*flow.Stage) chan error {
	result := make(chan error, 1)
	go func() { result <- flow.Run(ctx, drain, stages) }()
	synctest.Wait()
	return result
}

func TestOrderIsKeptThroughParallelMaps(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stored := &store{}
		out := sink(stored)
		mapper := &flow.Stage{Mapper: uneven{}, Edges: []flow.Edge{{To: out}}}
		if err := <-start(t.Context(), t.Context(), source(&counter{total: 500}, mapper), mapper, out); err != nil {
			t.Fatal(err)
		}
		if len(stored.got) != 500 || !slices.IsSorted(stored.got) {
			t.Errorf("got %v", stored.got)
		}
	})
}

func TestCycleRecyclesEachTurnsSlice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, step, stored := &counter{total: 10}, &stepper{}, &store{}
		out, mapper := sink(stored), &flow.Stage{Mapper: step}
		mapper.Edges, mapper.FirstEdgeOnly = []flow.Edge{{To: mapper, Takes: func(tags []string) bool { return tags != nil }}, {To: out}}, true
		err := <-start(t.Context(), t.Context(), source(in, mapper), mapper, out)
		if err != nil || len(stored.got) != 10 || stored.got[9] != 10_009 || in.acked.Load() != 10 || step.most.Load() > 3 {
			t.Errorf("it stored %v, and kept %d slices at once: %v", stored.got, step.most.Load(), err)
		}
	})
}

func TestSliceIsRecycledAfterItsLastReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, step, slow := &counter{total: 10}, &stepper{}, &store{gate: make(chan struct{})}
		quickStage, slowStage := sink(&store{}), sink(slow)
		second := &flow.Stage{Mapper: &stepper{}, Edges: []flow.Edge{{To: quickStage}}}
		first := &flow.Stage{Mapper: step, Edges: []flow.Edge{{To: second}, {To: slowStage}}}
		result := start(t.Context(), t.Context(), source(in, first), first, second, quickStage, slowStage)
		if acked := in.acked.Load(); acked != 0 {
			t.Errorf("while a sink waits, %d are acknowledged", acked)
		}
		close(slow.gate)
		if err := <-result; err != nil || len(slow.got) != 10 || slow.got[9] != 109 || step.lent.Load() != 0 {
			t.Errorf("it stored %v, and kept %d slices: %v", slow.got, step.lent.Load(), err)
		}
	})
}

func TestSlowSinkHoldsBackTheSourceAndItsAcknowledgements(t *testing.T) {
	for name, viaFallback := range map[string]bool{"one of two sinks": false, "a fallback sink": true} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				in, slow := &counter{total: 1000}, &store{gate: make(chan struct{})}
				quickStage, slowStage := sink(&store{}), sink(slow)
				first := source(in, quickStage, slowStage)
				if viaFallback {
					quickStage = sink(&store{status: node.Fallback})
					quickStage.Fallback, first = slowStage, source(in, quickStage)
				}
				result := start(t.Context(), t.Context(), first, quickStage, slowStage)
				if read, acked := in.read.Load(), in.acked.Load(); read == 0 || read > 70 || acked != 0 {
					t.Errorf("while a sink waits, %d are read and %d acknowledged", read, acked)
				}
				close(slow.gate)
				if err := <-result; err != nil || in.acked.Load() != 1000 || len(slow.got) != 1000 {
					t.Errorf("in the end %d are acknowledged and %d stored: %v", in.acked.Load(), len(slow.got), err)
				}
			})
		})
	}
}

func TestFullBufferDiscardsOnlyWhereAsked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		quick, slow := &store{}, &store{gate: make(chan struct{})}
		quickStage, slowStage := sink(quick), sink(slow)
		first := source(&counter{total: 1000}, quickStage, slowStage)
		first.Edges[1].DiscardWhenFull = true
		result := start(t.Context(), t.Context(), first, quickStage, slowStage)
		close(slow.gate)
		err := <-result
		if dropped := first.Counts().Dropped; err != nil || len(quick.got) != 1000 || len(slow.got) > 30 || int(dropped)+len(slow.got) != 1000 {
			t.Errorf("%d and %d are stored, %d dropped: %v", len(quick.got), len(slow.got), dropped, err)
		}
	})
}

func TestDrainStoresWhatWasRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, slow := &counter{total: 1000}, &store{gate: make(chan struct{})}
		out := sink(slow)
		drain, interrupt := context.WithCancel(t.Context())
		result := start(t.Context(), drain, source(in, out), out)
		interrupt()
		synctest.Wait()
		close(slow.gate)
		if err := <-result; err != nil || in.read.Load() == 1000 || in.acked.Load() != in.read.Load() || len(slow.got) != int(in.read.Load()) {
			t.Errorf("%d are read, %d acknowledged and %d stored: %v", in.read.Load(), in.acked.Load(), len(slow.got), err)
		}
	})
}

func TestFailedSourceDrainsTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		broken, endless := &counter{total: 5, err: errors.New("denied")}, &counter{total: 1 << 60}
		out := sink(&store{})
		err := <-start(t.Context(), t.Context(), source(broken, out), source(endless, out), out)
		if err == nil || err.Error() != "in: denied" || broken.acked.Load() != 5 || endless.acked.Load() != endless.read.Load() {
			t.Errorf("%d of 5 and %d of %d are acknowledged: %v", broken.acked.Load(), endless.acked.Load(), endless.read.Load(), err)
		}
	})
}

func TestRetriesBackOffAndThenFailWithoutAcknowledging(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, down := &counter{total: 1}, &store{status: node.Failed}
		out := sink(down)
		out.Retry = flow.Retry{Steps: 4, Interval: time.Second, Factor: 2, Cap: 5 * time.Second}
		err := <-start(t.Context(), t.Context(), source(in, out), out)
		var waits []time.Duration
		for i, call := range down.calls[1:] {
			waits = append(waits, call.Sub(down.calls[i])/time.Second)
		}
		if err == nil || !strings.Contains(err.Error(), "5 attempts: it is down") || in.acked.Load() != 0 || !slices.Equal(waits, []time.Duration{1, 2, 4, 5}) {
			t.Errorf("it waited %d, and %d are acknowledged: %v", waits, in.acked.Load(), err)
		}
	})
}

// throttled stores one message in ten seconds, up to its quota.
type throttled struct {
	quota int
	next  time.Time
}

func (s *throttled) Write(_ context.Context, batch []event.Message) ([]node.Result, error) {
	results := slices.Repeat([]node.Result{{Status: node.Failed, Reason: "too many requests"}}, len(batch))
	if s.quota > 0 && !time.Now().Before(s.next) {
		results[0].Status = node.Stored
		s.quota, s.next = s.quota-1, time.Now().Add(10*time.Second)
	}
	return results, nil
}

func TestASinkThatMakesProgressIsNotGivenUp(t *testing.T) {
	for quota, finishes := range map[int]bool{10: true, 9: false} {
		synctest.Test(t, func(t *testing.T) {
			in, slow := &counter{total: 10}, &throttled{quota: quota}
			out := &flow.Stage{Name: "out", Sink: slow, BatchSize: 10, BufferLength: 20}
			out.Retry = flow.Retry{Steps: 40, Interval: time.Second, GiveUpAfter: 30 * time.Second}
			err := <-start(t.Context(), t.Context(), source(in, out), out)
			if (err == nil) != finishes || slow.quota != 0 {
				t.Errorf("%d of a quota of %d are left: %v", slow.quota, quota, err)
			}
		})
	}
}

// paced gives a batch at each tick. If it is patient, it also waits until the last is acknowledged.
type paced struct {
	batches, size int
	isPatient     bool
	acked         chan struct{}
}

func (p *paced) Read(context.Context, int, time.Duration) (node.Batch, error) {
	if p.isPatient && p.acked != nil {
		<-p.acked
	}
	if p.batches--; p.batches < 0 {
		return node.Batch{}, io.EOF
	}
	time.Sleep(310 * time.Microsecond)
	acked := make(chan struct{})
	p.acked = acked
	return node.Batch{Messages: make([]event.Message, p.size), Ack: func() { close(acked) }}, nil
}

func (*paced) Stop() {}

// committer takes the same time for any batch.
type committer struct {
	commits, stored int
}

func (c *committer) Write(_ context.Context, batch []event.Message) ([]node.Result, error) {
	time.Sleep(400 * time.Microsecond)
	c.commits, c.stored = c.commits+1, c.stored+len(batch)
	return make([]node.Result, len(batch)), nil
}

func TestASinkLetsABatchFillOnlyInAFlood(t *testing.T) {
	for name, c := range map[string]struct {
		from        paced
		mostCommits int
		longest     time.Duration
	}{
		"a flood":          {paced{batches: 100, size: 300}, 15, 40 * time.Millisecond},
		"a trickle":        {paced{batches: 100, size: 3}, 100, 32 * time.Millisecond},
		"a patient sender": {paced{batches: 100, size: 300, isPatient: true}, 100, 71 * time.Millisecond},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				to, want, began := new(committer), c.from.batches*c.from.size, time.Now()
				out := &flow.Stage{Name: "out", Sink: to, BatchSize: 4000}
				in := &flow.Stage{Name: "in", Source: &c.from, Edges: []flow.Edge{{To: out}}}
				err := flow.Run(t.Context(), t.Context(), []*flow.Stage{in, out})
				if took := time.Since(began); err != nil || to.stored != want || to.commits > c.mostCommits || took > c.longest {
					t.Errorf("%d messages took %d commits and %s: %v", to.stored, to.commits, took, err)
				}
			})
		})
	}
}
