package kafka

import (
	"context"
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	kafkago "github.com/segmentio/kafka-go"
)

// generation is the time between two rebalances. Its claims are its own, so an acknowledgement
// that comes after its end moves nobody's position.
type generation struct {
	*member
	group      *kafkago.Generation
	partitions []partition // of the whole group
	claims     []*claim

	inFlight atomic.Int64  // deliveries that are not acknowledged
	settled  chan struct{} // told when there are none
}

// claim is a partition that this replica reads.
type claim struct {
	partition
	number int32 // in Numaflow

	next, end int64 // the offsets to fetch
	exhausted bool

	acked     atomic.Int64 // all below it is acknowledged
	finished  atomic.Bool  // and that is the end
	committed int64
}

func (g *generation) run(alive context.Context) {
	g.settled = make(chan struct{}, 1)
	ctx, stop := context.WithCancel(g.reading)
	defer context.AfterFunc(alive, stop)()
	var fetching sync.WaitGroup
	if g.insist(ctx, func() error { return g.claim(ctx) }) {
		fetching.Go(func() { g.fetch(ctx) })
		g.keepCommitting(alive)
	}
	<-alive.Done() // returning would start a rebalance
	stop()
	fetching.Wait()
	g.awaitAcks()
	if err := g.commit(); err != nil {
		g.log.Warn("could not commit the last position, so some records will come again", "reason", g.client.Explain(err))
	}
}

// claim finds where to start in each assigned partition, and commits a new position at once:
// otherwise a restart at "latest" would skip what came in between.
func (g *generation) claim(ctx context.Context) error {
	var claims []*claim
	var numbers []int32
	for _, topic := range slices.Sorted(maps.Keys(g.group.Assignments)) {
		for _, assigned := range g.group.Assignments[topic] {
			c := &claim{partition: partition{topic, assigned.ID}, next: assigned.Offset, committed: assigned.Offset, end: math.MaxInt64}
			number, listed := slices.BinarySearchFunc(g.partitions, c.partition, partition.compare)
			if !listed { // it is new, and waits for the next subscription
				continue
			}
			if err := g.position(ctx, c); err != nil {
				return err
			}
			c.number = int32(number)
			claims, numbers = append(claims, c), append(numbers, c.number)
		}
	}
	g.claims = claims
	err := g.commit()
	if err == nil {
		g.SetPartitions(numbers, len(g.partitions))
	}
	return err
}

// position starts a partition that was added to a topic, or a topic that was added to a pattern,
// at its beginning whatever AUTO_OFFSET_RESET says: none of its records is older than the group.
func (g *generation) position(ctx context.Context, c *claim) (err error) {
	end, wasThere := g.start.ends[c.partition]
	if g.isBatch {
		c.end = end
	}
	switch {
	case c.next >= 0:
	case g.AutoOffsetReset == "latest" && wasThere && g.start.isNewTo(c.topic):
		c.next = end
	default:
		var firsts offsets
		firsts, err = g.bounds(ctx, []partition{c.partition}, kafkago.FirstOffset, kafkago.ReadUncommitted)
		c.next = firsts[c.partition]
	}
	c.acked.Store(c.next)
	return err
}

// deliver hands on what lies below next, and moves the claim there.
func (g *generation) deliver(ctx context.Context, d delivery, next int64) error {
	c, isLast := d.from, next >= d.from.end
	d.acked = func() {
		c.acked.Store(next)
		c.finished.Store(isLast)
		g.land()
	}
	g.inFlight.Add(1)
	select {
	case g.deliveries <- d:
		c.next, c.exhausted = next, isLast
		return nil
	case <-ctx.Done():
		g.land()
		return ctx.Err()
	}
}

func (g *generation) land() {
	if g.inFlight.Add(-1) == 0 {
		select {
		case g.settled <- struct{}{}:
		default:
		}
	}
}

// awaitAcks holds a rebalance up a little, so that the next owner need not repeat what is on its way.
func (g *generation) awaitAcks() {
	for expired := time.After(g.SessionTimeoutMs.Duration / 3); g.inFlight.Load() > 0; {
		select {
		case <-g.settled:
		case <-expired:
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
		case <-g.settled:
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
	return g.isBatch && !slices.ContainsFunc(g.claims, func(c *claim) bool { return !c.finished.Load() })
}

// endWithGroup ends a batch once the other members are done too. If one dies, its partitions come here.
func (g *generation) endWithGroup(ctx context.Context) error {
	others := slices.DeleteFunc(slices.Clone(g.partitions), func(p partition) bool {
		return slices.ContainsFunc(g.claims, func(c *claim) bool { return c.partition == p })
	})
	lag, err := g.lag(ctx, others, g.start.ends)
	if err == nil && lag == 0 {
		g.setBacklog(0)
		offer(g.ended, nil)
	}
	return err
}

func (g *generation) commit() error {
	moved := map[string]map[int]int64{}
	for _, c := range g.claims {
		if acked := c.acked.Load(); acked != c.committed {
			if moved[c.topic] == nil {
				moved[c.topic] = map[int]int64{}
			}
			moved[c.topic][c.index] = acked
		}
	}
	if err := g.group.CommitOffsets(moved); err != nil {
		return err
	}
	for _, c := range g.claims {
		if offset, ok := moved[c.topic][c.index]; ok {
			c.committed = offset
		}
	}
	return nil
}
