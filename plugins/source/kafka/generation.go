package kafka

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	kafkago "github.com/segmentio/kafka-go"

	"github.com/numastash/numastash/pkg/node"
)

// generation is the time between two rebalances. Its claims are its own, so an acknowledgement
// that comes after its end moves nobody's position.
type generation struct {
	*member
	own        *membership
	partitions []partition // of the whole group
	claims     []*claim

	inFlight atomic.Int64  // deliveries that are not acknowledged
	drained  chan struct{} // notified when there are none
}

// claim is a partition that this replica reads.
type claim struct {
	partition
	number int32 // in Numaflow

	next, end int64 // the offsets to fetch; next is -1 until it is known
	exhausted bool
	failures  int // in a row

	acked     atomic.Int64 // all below it is acknowledged
	finished  atomic.Bool  // and that is the end
	committed int64
}

func (g *generation) run(alive context.Context) {
	g.drained = make(chan struct{}, 1)
	ctx, stop := context.WithCancel(g.reading)
	defer context.AfterFunc(alive, stop)()
	sending, abandon := context.WithCancel(context.Background())
	defer abandon()
	var fetching sync.WaitGroup
	if g.retryForever(ctx, func() error { return g.claim(ctx) }) {
		fetching.Go(func() { g.fetch(ctx, sending) })
		g.keepCommitting(alive)
	}
	<-alive.Done() // returning would join again
	stop()
	// A rebalance waits a little, so that the next owner need not repeat what is on its way.
	defer time.AfterFunc(g.SessionTimeoutMs.Duration/3, abandon).Stop()
	fetching.Wait()
	g.awaitAcks(sending)
	if err := g.commit(); err != nil {
		g.log.Warn("could not commit the last position, so some records will come again", "reason", g.client.Explain(err))
	}
}

// claim takes the assigned partitions, and commits a start at "latest" at once: otherwise a restart would skip
// what came in between. It needs no partition's leader, so that one which is down holds up no other.
func (g *generation) claim(ctx context.Context) error {
	committed, err := g.committed(ctx, g.own.assigned)
	if err != nil {
		return err
	}
	var claims []*claim
	var numbers []int32
	for _, p := range g.own.assigned {
		number, listed := slices.BinarySearchFunc(g.partitions, p, partition.compare)
		if !listed { // it is new, and waits for the next subscription
			continue
		}
		c := &claim{partition: p, number: int32(number), next: -1, committed: -1, end: math.MaxInt64}
		if offset, known := committed[p]; known {
			c.next, c.committed = offset, offset
		} else if end, known := g.start.ends[p]; known && g.startsAtLatest(p) {
			c.next = end
		}
		c.acked.Store(c.next)
		claims, numbers = append(claims, c), append(numbers, c.number)
	}
	g.claims = claims
	err = g.commit()
	if err == nil {
		g.out.SetPartitions(numbers, len(g.partitions))
	}
	return err
}

// startsAtLatest is false for a partition that was added to a topic, or a topic that was added to a pattern,
// whatever AUTO_OFFSET_RESET says: none of its records is older than the group.
func (g *generation) startsAtLatest(p partition) bool {
	_, wasThere := slices.BinarySearchFunc(g.start.partitions, p, partition.compare)
	return g.AutoOffsetReset == "latest" && wasThere && g.start.isNewTo(p.topic)
}

// position asks a claim's leader for what is still unknown of its start and its end.
func (g *generation) position(ctx context.Context, c *claim) error {
	if g.isBounded {
		ends, err := g.endsAtStart(ctx, g.start, []partition{c.partition})
		if err != nil {
			return err
		}
		c.end = min(c.end, ends[c.partition])
	}
	if c.next < 0 {
		first, err := g.firstToRead(ctx, c.partition)
		if err != nil {
			return err
		}
		c.next = first
		c.acked.Store(first)
	}
	return nil
}

func (g *generation) firstToRead(ctx context.Context, p partition) (int64, error) {
	only := []partition{p}
	if !g.startsAtLatest(p) {
		firsts, err := g.bounds(ctx, only, kafkago.FirstOffset, kafkago.ReadUncommitted)
		return firsts[p], err
	}
	// Its leader was down at the start. What has been written since then is new.
	ends, err := g.endsAtStart(ctx, g.start, only)
	since, sinceErr := g.bounds(ctx, only, g.start.at.UnixMilli(), g.isolation())
	if since[p] < 0 {
		return ends[p], cmp.Or(err, sinceErr)
	}
	return min(since[p], ends[p]), cmp.Or(err, sinceErr)
}

// deliver sends what lies below next, and moves the claim there.
func (f *fetcher) deliver(ctx context.Context, d delivery, next int64) error {
	f.sending.RLock()
	defer f.sending.RUnlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	c, isLast := d.from, next >= d.from.end
	acked := func() {
		c.acked.Store(next)
		c.finished.Store(isLast)
		f.land()
	}
	f.inFlight.Add(1)
	err := f.out.SendFrom(c.number, d.messages...)
	if d.lost != nil {
		err = cmp.Or(err, f.out.Fail(node.Input{Name: c.String()}, d.lost))
	}
	if err = cmp.Or(err, f.out.AfterAck(acked)); err != nil {
		f.land()
		return err
	}
	c.next, c.exhausted = next, isLast
	return nil
}

func (g *generation) land() {
	if g.inFlight.Add(-1) == 0 {
		offer(g.drained, struct{}{})
	}
}

func (g *generation) awaitAcks(ctx context.Context) {
	for g.inFlight.Load() > 0 {
		select {
		case <-g.drained:
		case <-ctx.Done():
			return
		case <-g.leaving.Done():
			return
		}
	}
}

func (g *generation) keepCommitting(alive context.Context) {
	ticker := time.NewTicker(g.AutoCommitIntervalMs.Duration)
	defer ticker.Stop()
	for {
		select {
		case <-alive.Done():
			return
		case <-ticker.C:
		case <-g.drained:
			if !g.isFinished() {
				continue
			}
		}
		isFinished := g.isFinished() // asked first, so that the commit holds the end
		err := g.commit()
		if err == nil && isFinished {
			err = g.endWithGroup(alive)
		}
		if err != nil && alive.Err() == nil {
			offer(g.problems, g.client.Explain(err))
		}
	}
}

func (g *generation) isFinished() bool {
	return g.isBounded && !slices.ContainsFunc(g.claims, func(c *claim) bool { return !c.finished.Load() })
}

// endWithGroup ends a bounded run once the other members are done too. If one dies, its partitions come here.
func (g *generation) endWithGroup(ctx context.Context) error {
	others := slices.DeleteFunc(slices.Clone(g.partitions), func(p partition) bool {
		return slices.ContainsFunc(g.claims, func(c *claim) bool { return c.partition == p })
	})
	ends, err := g.endsAtStart(ctx, g.start, others)
	if err != nil {
		return err
	}
	lag, err := g.lag(ctx, others, ends)
	if err == nil && lag == 0 {
		g.out.SetBacklog(0)
		offer(g.ended, nil)
	}
	return err
}

func (g *generation) commit() error {
	moved := offsets{}
	for _, c := range g.claims {
		if acked := c.acked.Load(); acked != c.committed {
			moved[c.partition] = acked
		}
	}
	if len(moved) == 0 {
		return nil
	}
	if err := g.group.commit(g.closing, g.own, moved); err != nil {
		return err
	}
	for _, c := range g.claims {
		if offset, ok := moved[c.partition]; ok {
			c.committed = offset
		}
	}
	return nil
}
