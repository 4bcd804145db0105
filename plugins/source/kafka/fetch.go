package kafka

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/fetch"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/retry"
)

// fetch reads the claims, with one request at a time to each of their leaders.
func (g *generation) fetch(ctx context.Context) {
	var failures atomic.Int64
	for {
		var leaders map[kafkago.Broker][]*claim
		if !g.insist(ctx, func() (err error) { leaders, err = g.leaders(ctx); return err }) || len(leaders) == 0 {
			return
		}
		round, endRound := context.WithCancel(ctx)
		var fetchers sync.WaitGroup
		for _, claims := range leaders {
			fetchers.Go(func() {
				if err := g.fetchFrom(round, claims, &failures); err != nil && round.Err() == nil {
					g.backOff(round, err, int(failures.Add(1)-1)) // the other leaders go on meanwhile
					endRound()
				}
			})
		}
		fetchers.Wait()
		endRound()
	}
}

func (g *generation) leaders(ctx context.Context) (map[kafkago.Broker][]*claim, error) {
	topics, err := g.client.Topics(ctx)
	leaders := map[kafkago.Broker][]*claim{}
	for _, c := range g.claims {
		var leader kafkago.Broker // fetching from none gives the error
		if listed := topics[c.topic].Partitions; c.index < len(listed) {
			leader = listed[c.index].Leader
		}
		if !c.exhausted {
			leaders[leader] = append(leaders[leader], c)
		}
	}
	return leaders, err
}

func (g *generation) fetchFrom(ctx context.Context, claims []*claim, failures *atomic.Int64) error {
	arena := event.NewArena(g.limits)
	for len(claims) > 0 {
		answers, err := g.ask(ctx, g.request(claims))
		if err != nil {
			if _, missing := g.list(ctx); retry.IsMisconfigured(missing) {
				return missing
			}
			return err
		}
		for _, c := range claims {
			if answer, answered := answers[c.partition]; answered {
				err = cmp.Or(err, g.take(ctx, c, answer, arena))
			}
		}
		if err != nil {
			return err
		}
		failures.Store(0)
		// A broker fills its answer from the first partition on, so they take turns.
		claims = slices.DeleteFunc(append(claims[1:], claims[0]), func(c *claim) bool { return c.exhausted })
	}
	return nil
}

func (g *generation) request(claims []*claim) *fetch.Request {
	request := &fetch.Request{
		ReplicaID: -1, SessionEpoch: -1, IsolationLevel: int8(g.isolation()),
		MinBytes: g.FetchMinBytes, MaxBytes: g.FetchMaxBytes, MaxWaitTime: int32(g.FetchMaxWaitMs.Milliseconds()),
	}
	for _, c := range claims {
		if c.next >= c.end { // it is only asked whether its position is in the log
			request.MaxWaitTime = 0
		}
		i := slices.IndexFunc(request.Topics, func(t fetch.RequestTopic) bool { return t.Topic == c.topic })
		if i < 0 {
			i, request.Topics = len(request.Topics), append(request.Topics, fetch.RequestTopic{Topic: c.topic})
		}
		request.Topics[i].Partitions = append(request.Topics[i].Partitions, fetch.RequestPartition{
			Partition: int32(c.index), FetchOffset: c.next, PartitionMaxBytes: g.MaxPartitionFetchBytes, CurrentLeaderEpoch: -1, LogStartOffset: -1,
		})
	}
	return request
}

// take delivers a partition's answer.
func (g *generation) take(ctx context.Context, c *claim, answer *fetched, arena *event.Arena) error {
	if code := kafkago.Error(answer.ErrorCode); code == kafkago.OffsetOutOfRange {
		return g.returnToLog(ctx, c)
	} else if code != 0 {
		return fmt.Errorf("%s: %w", c, code)
	}
	d, bytes := delivery{from: c}, 0
	next, err := answer.each(c.next, c.end, func(r *record) error {
		d.messages, bytes = append(d.messages, g.message(c.partition, r, arena)), bytes+len(r.value)
		if len(d.messages) < g.MaxPollRecords && bytes < int(g.MaxPartitionFetchBytes) {
			return nil
		}
		full := d
		d.messages, bytes = nil, 0
		return g.deliver(ctx, full, r.offset+1)
	})
	if err != nil {
		err = fmt.Errorf("%s at offset %d: %w", c, next, err)
	}
	if ctx.Err() == nil && (next > c.next || next >= c.end && !c.exhausted) {
		err = cmp.Or(g.deliver(ctx, d, next), err)
	}
	return cmp.Or(ctx.Err(), err)
}

// returnToLog reports a position that the log does not hold, and goes on with its oldest record.
func (g *generation) returnToLog(ctx context.Context, c *claim) error {
	firsts, err := g.bounds(ctx, []partition{c.partition}, kafkago.FirstOffset, kafkago.ReadUncommitted)
	lasts, lastErr := g.bounds(ctx, []partition{c.partition}, kafkago.LastOffset, kafkago.ReadUncommitted)
	first, last := firsts[c.partition], lasts[c.partition]
	var lost error
	switch {
	case err != nil || lastErr != nil:
		return cmp.Or(err, lastErr)
	case c.next < first:
		lost = fmt.Errorf("the offsets %d to %d were deleted before they were read", c.next, first-1)
	case c.next > last:
		lost = fmt.Errorf("the position %d is past the log's end at %d, so the log was cut or made anew; it is read from %d", c.next, last, first)
	default:
		return fmt.Errorf("%s: %w", c, kafkago.OffsetOutOfRange)
	}
	if g.AutoOffsetReset == "none" {
		offer(g.ended, retry.Permanent(fmt.Errorf("%s: the position %d is not in the log (%d to %d), and AUTO_OFFSET_RESET is none", c, c.next, first, last)))
		<-ctx.Done()
		return ctx.Err()
	}
	if g.isBatch {
		c.end = min(c.end, last)
	}
	return g.deliver(ctx, delivery{from: c, lost: lost}, first)
}
