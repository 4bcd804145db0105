package kafka

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	kafkago "github.com/segmentio/kafka-go"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/retry"
)

// member is this replica in its group. It works on goroutines of its own, so that it takes part
// in rebalances while its fetchers wait for a slow pipeline.
type member struct {
	*source
	start     *survey
	isBounded bool
	out       *node.Output
	// reading ends before the membership does, which the last commit still needs.
	reading context.Context
	leaving context.Context
	// closing ends leaveTimeout after leaving does.
	closing context.Context
	group   *group

	sending  sync.RWMutex // each fetcher holds it, for reading, while it sends
	problems chan error
	ended    chan error
}

// delivery is what is sent from one partition at once.
type delivery struct {
	from     *claim
	messages []event.Message
	lost     error // records that cannot be read any more
}

const (
	leaveTimeout = 5 * time.Second
	// Numaflow asks for the backlog so often.
	watchInterval = 5 * time.Second
)

func (s *source) newMember(reading context.Context, start *survey, out *node.Output) *member {
	return &member{
		source: s, start: start, isBounded: !out.Streams(), out: out, reading: reading, group: &group{source: s},
		problems: make(chan error, 1), ended: make(chan error, 1),
	}
}

// awaitProblem returns at the end, or when there is a problem to report.
func (m *member) awaitProblem(ctx context.Context) error {
	select {
	case err := <-m.problems:
		return err
	case err := <-m.ended:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// awaitSends lets the fetchers finish what they were sending when reading ended.
func (m *member) awaitSends() {
	m.sending.Lock()
	defer m.sending.Unlock()
}

func offer[T any](to chan<- T, value T) {
	select {
	case to <- value:
	default:
	}
}

// retryForever calls until that succeeds, and reports whether it did before ctx ended.
func (m *member) retryForever(ctx context.Context, call func() error) bool {
	for failures := 0; ctx.Err() == nil; failures++ {
		err := call()
		if err == nil {
			return true
		}
		if ctx.Err() == nil {
			offer(m.problems, m.client.Explain(err))
			_ = m.client.Pause(ctx, err, failures) // the loop sees that ctx has ended
			m.client.Reset()
		}
	}
	return false
}

// join keeps the replica in its group until leave is called, which commits once more.
func (m *member) join() (leave func()) {
	var startLeaving, giveUp context.CancelFunc
	m.closing, giveUp = context.WithCancel(context.Background())
	m.leaving, startLeaving = context.WithCancel(m.closing)
	var membership sync.WaitGroup
	membership.Go(func() {
		for m.leaving.Err() == nil {
			m.retryForever(m.leaving, m.takePart)
		}
		m.group.leave(m.closing)
	})
	return func() {
		defer giveUp()
		defer time.AfterFunc(leaveTimeout, giveUp).Stop()
		startLeaving()
		membership.Wait()
	}
}

// takePart is a member for one generation, which also ends when there are other partitions to read.
func (m *member) takePart() error {
	partitions, err := m.subscription(m.leaving)
	if err != nil {
		return err
	}
	if len(partitions) == 0 {
		m.group.leave(m.leaving)
		m.out.SetBacklog(0)
		offer(m.problems, errors.New("no topic matches TOPICS_PATTERN yet"))
		return retry.Sleep(m.leaving, m.MetadataMaxAgeMs.Duration)
	}
	own, err := m.group.join(m.leaving, topicsOf(partitions))
	if err != nil {
		return err
	}
	alive, end := context.WithCancel(m.leaving)
	defer end()
	go func() {
		defer end()
		m.group.heartbeat(alive, own)
	}()
	go func() {
		defer end()
		m.watch(alive, partitions, own.sharedOut)
	}()
	(&generation{member: m, own: own, partitions: partitions}).run(alive)
	return nil
}

// subscription is the partitions to read now. A bounded run keeps to those that it saw first.
func (m *member) subscription(ctx context.Context) ([]partition, error) {
	partitions, err := m.list(ctx)
	if m.isBounded {
		partitions = m.start.partitions
	}
	return partitions, err
}

// watch keeps the backlog up to date. It returns when there are other partitions to read, or to share out as the group's leader.
func (m *member) watch(ctx context.Context, partitions []partition, sharedOut map[string]int) {
	for {
		now, err := m.subscription(ctx)
		if err == nil && !slices.Equal(now, partitions) {
			return
		}
		if len(sharedOut) > 0 {
			counts, err := m.countPartitions(ctx, slices.Collect(maps.Keys(sharedOut)))
			if err == nil && !maps.Equal(counts, sharedOut) {
				return
			}
		}
		backlog := m.backlog(ctx, partitions)
		if ctx.Err() == nil {
			m.out.SetBacklog(backlog)
		}
		if retry.Sleep(ctx, min(watchInterval, m.MetadataMaxAgeMs.Duration)) != nil {
			return
		}
	}
}

// backlog is -1 if it is unknown. Those who fetch report the reason.
func (m *member) backlog(ctx context.Context, partitions []partition) int64 {
	var ends offsets
	var err error
	if m.isBounded {
		ends, err = m.endsAtStart(ctx, m.start, partitions)
	} else {
		ends, err = m.bounds(ctx, partitions, kafkago.LastOffset, m.isolation())
	}
	lag, lagErr := m.lag(ctx, partitions, ends)
	if err != nil || lagErr != nil {
		return -1
	}
	return lag
}
