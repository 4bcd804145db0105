package flow

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/internal/engine/window"
	"github.com/numastash/numastash/pkg/node"
)

// epoch is one batch of a source's partition on its way to the reducers. Maps work on several epochs at once, but
// reducers take them whole and in order, so neither timing nor the number of cores changes a result.
type epoch struct {
	from      *timedSource
	partition int32
	active    []int32 // all that the source then had
	// oldest is the least event time, as the source's last stage gave it.
	oldest window.Mark
	// idleAt is set in an empty epoch: up to then, the partition had been quiet. isLast marks the end of the input.
	idleAt   time.Time
	quietFor time.Duration
	isLast   bool
	acks     []func()
	drained  chan struct{}

	mu      sync.Mutex
	arrived map[*Stage][]arrival
}

// arrival is messages that wait at a reducer, with the edges that they took there.
type arrival struct {
	path     string
	messages []event.Message
}

// begin returns an ack tracker that the caller holds. When it is drained, all that came of it is at a reducer or stored.
func (r *epoch) begin() *ackTracker {
	r.drained = make(chan struct{})
	held := newAckTracker(func() { close(r.drained) })
	held.epoch = r
	return held
}

func (r *epoch) await(ctx context.Context) error {
	select {
	case <-r.drained:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// observe notes the event times of a stage's outputs, if they are the source's final ones.
func (r *epoch) observe(s *Stage, messages []event.Message) {
	if r.from == nil || r.from.timedBy != s {
		return
	}
	for i := range messages {
		r.oldest = min(r.oldest, window.MarkOf(messages[i].EventTime))
	}
}

func (r *epoch) arrive(at *Stage, path string, messages []event.Message) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.arrived == nil {
		r.arrived = map[*Stage][]arrival{}
	}
	own := append(event.NewBatch(len(messages)), messages...)
	r.arrived[at] = append(r.arrived[at], arrival{path, event.TrimBatch(own)})
}

// take returns what waits at a reducer. Each path keeps its order, but which came first is a matter of luck.
func (r *epoch) take(at *Stage) []arrival {
	slices.SortStableFunc(r.arrived[at], func(a, b arrival) int { return cmp.Compare(a.path, b.path) })
	return r.arrived[at]
}

// epochReader cuts a source's input into epochs.
type epochReader struct {
	*timedSource
	epochs chan<- *epoch
	// acksAtOnce is set for a source that holds acknowledgements back itself.
	acksAtOnce bool

	active  []int32
	open    *epoch
	tracker *ackTracker
	size    int
	opened  time.Time
}

var errCutShort = errors.New("the source failed before the end of its input")

// read returns when the source has no more to give, and reports whether it then still waits for acknowledgements.
func (r *epochReader) read(ctx context.Context) (draining bool, err error) {
	defer r.finishEpoch()
	quiet := silences{Stage: r.Stage, partitions: map[int32]*silence{}}
	for ctx.Err() == nil {
		timeout, asked := r.pace(), time.Now()
		batch, err := r.Source.Read(ctx, r.BatchSize-r.size, timeout)
		quiet.clock += time.Since(asked)
		switch {
		case errors.Is(err, io.EOF):
			return false, nil
		case err != nil:
			return false, err
		case batch.End == node.CutShort:
			return true, errCutShort
		case batch.End == node.Complete:
			return true, nil
		}
		r.active = r.activePartitions()
		if len(batch.Messages) > 0 {
			r.send(ctx, batch)
			quiet.heardFrom(batch.Partition)
			quiet.warnOfSilent(r.active)
		}
		for _, partition := range r.active {
			if r.Timing.Unbounded && quiet.isDue(partition) {
				r.startEpoch(ctx, &epoch{partition: partition, idleAt: asked, quietFor: quiet.quietFor(partition)})
				r.finishEpoch()
			}
		}
	}
	return false, ctx.Err()
}

// An unbounded source's epoch waits so long for more, since each costs a write to the log.
const linger = 10 * time.Millisecond

// pace ends an unbounded source's epoch when its time is up, and returns how long the next read may wait.
func (r *epochReader) pace() time.Duration {
	if r.open != nil && r.Timing.Unbounded {
		if left := linger - time.Since(r.opened); left >= time.Millisecond {
			return left
		}
		r.finishEpoch()
	}
	return r.ReadTimeout
}

// send fills a bounded source's epochs to the batch size, so that they do not depend on how its reads were cut.
func (r *epochReader) send(ctx context.Context, batch node.Batch) {
	if r.open == nil || r.open.partition != batch.Partition {
		r.startEpoch(ctx, &epoch{partition: batch.Partition})
	}
	if r.acksAtOnce {
		batch.Ack()
	} else {
		r.open.acks = append(r.open.acks, batch.Ack)
	}
	r.countRead(batch.Messages)
	r.forwardBatch(ctx, batch, r.tracker)
	r.size += len(batch.Messages)
	if r.size >= r.BatchSize {
		r.finishEpoch()
	}
}

func (r *epochReader) startEpoch(ctx context.Context, next *epoch) {
	r.finishEpoch()
	next.from, next.active, next.oldest = r.timedSource, r.active, window.End
	r.open, r.tracker = next, next.begin()
	select {
	case r.epochs <- next:
	case <-ctx.Done():
	}
	r.opened = time.Now()
}

func (r *epochReader) finishEpoch() {
	if r.open != nil {
		r.tracker.release()
		r.open, r.size = nil, 0
	}
}

// awaitEnd lets a source that has read all act on its acknowledgements, and returns its last word.
func (s *timedSource) awaitEnd(ctx context.Context) error {
	for {
		switch batch, err := s.Source.Read(ctx, s.BatchSize, s.ReadTimeout); {
		case errors.Is(err, io.EOF) || ctx.Err() != nil:
			return nil //nolint:nilerr // a wait that was called off is no failure of the source
		case err != nil:
			return err
		case len(batch.Messages) > 0:
			return errors.New("the source gave more after the end of its input; that is not acknowledged")
		}
	}
}
