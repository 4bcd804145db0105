package kafka

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/numastash/numastash/pkg/client/kafka"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/retry"
)

// fetched is a broker's answer for one partition.
type fetched = kmsg.FetchResponseTopicPartition

// failure gives a claim back, to be tried again.
type failure struct {
	*claim
	err error
}

// fetcher reads the claims that one broker leads, with one request at a time.
type fetcher struct {
	*generation
	out    *node.Output
	leader int32
	inbox  chan *claim
	failed chan<- failure
	arena  *event.Arena
}

// fetch gives each claim to its leader's fetcher. One that fails waits here, while the others are read.
// What a fetcher has begun to send is abandoned only when sending ends.
func (g *generation) fetch(ctx, sending context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	failed := make(chan failure, len(g.claims))
	fetchers := map[int32]*fetcher{}
	for waiting := g.claims; len(waiting) > 0; waiting = g.awaitFailures(ctx, failed) {
		leaders, leadersErr := g.client.Leaders(ctx, topicsOf(g.own.assigned))
		for _, c := range waiting {
			leader, err := leaders.Of(c.topic, c.index)
			if err = cmp.Or(leadersErr, err); err != nil {
				failed <- failure{c, err}
				continue
			}
			f, isRunning := fetchers[leader]
			if !isRunning {
				f = &fetcher{g, g.out.Fork(sending), leader, make(chan *claim, len(g.claims)), failed, event.NewArena(g.limits)}
				fetchers[leader] = f
				running.Go(func() { f.run(ctx) })
			}
			f.inbox <- c
		}
	}
}

// awaitFailures returns the claims that have failed, after a pause, or none once ctx has ended.
func (g *generation) awaitFailures(ctx context.Context, failed <-chan failure) (claims []*claim) {
	select {
	case first := <-failed:
		if ctx.Err() == nil {
			offer(g.problems, g.client.Explain(first.err))
		}
		if g.client.Pause(ctx, first.err, first.failures) != nil {
			return nil
		}
		claims = append(claims, first.claim)
	case <-ctx.Done():
		return nil
	}
	for len(failed) > 0 {
		claims = append(claims, (<-failed).claim)
	}
	for _, c := range claims {
		c.failures++
	}
	return claims
}

func (f *fetcher) run(ctx context.Context) {
	var claims []*claim
	for ctx.Err() == nil {
		if len(claims) > 0 && len(f.inbox) == 0 {
			claims = f.read(ctx, claims)
			continue
		}
		select {
		case c := <-f.inbox:
			if err := f.position(ctx, c); err != nil {
				f.failed <- failure{c, err}
			} else {
				claims = append(claims, c)
			}
		case <-ctx.Done():
		}
	}
}

// read fetches once, and returns the claims to go on with.
func (f *fetcher) read(ctx context.Context, claims []*claim) []*claim {
	answers, askErr := f.ask(ctx, claims)
	var rest []*claim
	// A broker fills its answer from the first partition on, so they take turns.
	for _, c := range append(claims[1:], claims[0]) {
		err := askErr
		if answer, answered := answers[c.partition]; answered {
			err = f.take(ctx, c, answer)
		}
		if err != nil {
			f.failed <- failure{c, err}
		} else if !c.exhausted {
			c.failures = 0
			rest = append(rest, c)
		}
	}
	return rest
}

func (f *fetcher) ask(ctx context.Context, claims []*claim) (map[partition]*fetched, error) {
	response, err := kafka.Ask[*kmsg.FetchResponse](ctx, f.client, f.leader, f.request(claims))
	if err != nil {
		return nil, err
	}
	answers := map[partition]*fetched{}
	for _, topic := range response.Topics {
		for i, answer := range topic.Partitions {
			answers[partition{topic.Topic, int(answer.Partition)}] = &topic.Partitions[i]
		}
	}
	return answers, kafka.CodeError(response.ErrorCode)
}

func (g *generation) request(claims []*claim) *kmsg.FetchRequest {
	request := &kmsg.FetchRequest{
		ReplicaID: -1, SessionEpoch: -1, IsolationLevel: int8(g.isolation()),
		MinBytes: g.FetchMinBytes, MaxBytes: g.FetchMaxBytes, MaxWaitMillis: int32(g.FetchMaxWaitMs.Milliseconds()),
	}
	for _, c := range claims {
		if c.next >= c.end { // it is only asked whether its position is in the log
			request.MaxWaitMillis = 0
		}
		i := slices.IndexFunc(request.Topics, func(t kmsg.FetchRequestTopic) bool { return t.Topic == c.topic })
		if i < 0 {
			i, request.Topics = len(request.Topics), append(request.Topics, kmsg.FetchRequestTopic{Topic: c.topic})
		}
		request.Topics[i].Partitions = append(request.Topics[i].Partitions, kmsg.FetchRequestTopicPartition{
			Partition: int32(c.index), FetchOffset: c.next, PartitionMaxBytes: g.MaxPartitionFetchBytes, CurrentLeaderEpoch: -1, LogStartOffset: -1,
		})
	}
	return request
}

// take delivers a partition's answer.
func (f *fetcher) take(ctx context.Context, c *claim, answer *fetched) error {
	if code := kafkago.Error(answer.ErrorCode); code == kafkago.OffsetOutOfRange {
		return f.returnToLog(ctx, c)
	} else if code != 0 {
		return fmt.Errorf("%s: %w", c, code)
	}
	d, bytes := delivery{from: c}, 0
	next, err := eachRecord(answer, c.next, c.end, func(r *record) error {
		d.messages, bytes = append(d.messages, f.message(c.partition, r, f.arena)), bytes+len(r.value)
		if len(d.messages) < f.MaxPollRecords && bytes < int(f.MaxPartitionFetchBytes) {
			return nil
		}
		full := d
		d.messages, bytes = nil, 0
		return f.deliver(ctx, full, r.offset+1)
	})
	if err != nil {
		err = fmt.Errorf("%s at offset %d: %w", c, next, err)
	}
	if ctx.Err() == nil && (next > c.next || next >= c.end && !c.exhausted) {
		err = cmp.Or(f.deliver(ctx, d, next), err)
	}
	return cmp.Or(ctx.Err(), err)
}

// returnToLog reports a position that the log does not hold, and goes on with its oldest record.
func (f *fetcher) returnToLog(ctx context.Context, c *claim) error {
	firsts, err := f.bounds(ctx, []partition{c.partition}, kafkago.FirstOffset, kafkago.ReadUncommitted)
	lasts, lastErr := f.bounds(ctx, []partition{c.partition}, kafkago.LastOffset, kafkago.ReadUncommitted)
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
	if f.AutoOffsetReset == "none" {
		offer(f.ended, retry.Permanent(fmt.Errorf("%s: the position %d is not in the log (%d to %d), and AUTO_OFFSET_RESET is none", c, c.next, first, last)))
		<-ctx.Done()
		return ctx.Err()
	}
	if f.isBounded {
		c.end = min(c.end, last)
	}
	return f.deliver(ctx, delivery{from: c, lost: lost}, first)
}
