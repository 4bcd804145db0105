package rocketmq

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/numastash/numastash/pkg/client/rocketmq"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/retry"
)

// reader cycles through its shard's queues.
type reader struct {
	*source
	out       *node.Output
	arena     *event.Arena
	positions map[rocketmq.Queue]*position

	route               *rocketmq.Route
	routedAt, committed time.Time
	// startAtEnd is the queues that a new group at latest finds. One that is added later is read whole.
	startAtEnd []rocketmq.Queue
}

type position struct {
	next, committed int64
	end             int64 // of a bounded run
	isDone          bool
	acked           atomic.Int64
}

func (r *reader) read(ctx context.Context) error {
	for {
		var hasRead, isDone bool
		err := r.out.Retry(ctx, func() (err error) {
			if hasRead, isDone, err = r.pass(ctx); err != nil {
				r.routedAt = time.Time{}
			}
			return err
		})
		if err == nil && !hasRead && !isDone {
			err = retry.Sleep(ctx, r.Interval)
		}
		if err != nil || isDone {
			return err
		}
	}
}

func (r *reader) pass(ctx context.Context) (hasRead, isDone bool, err error) {
	if err := r.refreshRoute(ctx); err != nil {
		return false, false, err
	}
	isCommitDue := time.Since(r.committed) >= r.Interval
	isDone = !r.out.Streams()
	if isCommitDue {
		r.committed = time.Now()
	}
	err = r.eachQueue(func(at rocketmq.Place) error {
		p, err := r.positionOf(ctx, at)
		if err != nil {
			return err
		}
		from := p.next
		if r.out.Streams() || !p.isDone {
			err = r.pull(ctx, at, p)
			p.isDone = err == nil && p.next >= p.end
			hasRead, isDone = hasRead || p.next != from, isDone && p.isDone
		}
		if err != nil || !isCommitDue {
			return err
		}
		return r.commit(ctx, at, p)
	})
	return hasRead, isDone, err
}

// eachQueue goes on with the other brokers when one fails.
func (r *reader) eachQueue(work func(rocketmq.Place) error) (err error) {
	failures := map[string]error{}
	for _, queue := range r.route.Readable {
		if failures[queue.Broker] == nil {
			failures[queue.Broker] = work(r.route.Place(queue))
			err = cmp.Or(err, failures[queue.Broker])
		}
	}
	return err
}

func (r *reader) refreshRoute(ctx context.Context) error {
	if time.Since(r.routedAt) < rocketmq.RouteLifetime {
		return nil
	}
	route, err := r.findQueues(ctx)
	var total int
	shard := r.out.Shard()
	if err == nil {
		total = len(partitionsOf(route.Readable))
		route.Readable = slices.DeleteFunc(route.Readable, func(q rocketmq.Queue) bool { return q.ID%shard.Count != shard.Index })
	}
	if r.route == nil && err == nil && r.InitialOffset == "latest" {
		r.startAtEnd, err = r.queuesOfNewGroup(ctx, route)
	}
	switch {
	case r.route == nil && err != nil:
		return err
	case r.route == nil || err == nil && r.out.Streams():
		r.route = route
		r.out.SetPartitions(partitionsOf(route.Readable), total)
	case err == nil: // a bounded run must not take a broker that has left for read
		route.Readable, r.route = r.route.Readable, route
	}
	r.routedAt = time.Now() // brokers outlast an outage of the name servers
	return nil
}

func (r *reader) queuesOfNewGroup(ctx context.Context, route *rocketmq.Route) ([]rocketmq.Queue, error) {
	for _, queue := range route.Readable {
		if offset, err := r.client.Committed(ctx, route.Place(queue), r.GroupID); err != nil || offset != rocketmq.None {
			return nil, err
		}
	}
	return route.Readable, nil
}

func (r *reader) positionOf(ctx context.Context, at rocketmq.Place) (p *position, err error) {
	if p = r.positions[at.Queue]; p != nil {
		return p, nil
	}
	p = &position{}
	if p.committed, err = r.client.Committed(ctx, at, r.GroupID); err != nil {
		return nil, err
	}
	if p.next, p.end, err = r.client.Bounds(ctx, at, r.GroupID, max(p.committed, 0)); err != nil {
		return nil, err
	}
	if p.committed != rocketmq.None {
		p.next = p.committed
	} else if slices.Contains(r.startAtEnd, at.Queue) {
		p.next = p.end
	}
	p.acked.Store(p.next)
	r.positions[at.Queue] = p
	return p, nil
}

func (r *reader) pull(ctx context.Context, at rocketmq.Place, p *position) error {
	pulled, err := r.client.Pull(ctx, at, r.GroupID, r.FilterTags, p.next)
	// The start is committed before anything is sent, but after a pull, which has the broker create the group.
	if err == nil && p.committed == rocketmq.None {
		err = r.commit(ctx, at, p)
	}
	if err == nil && pulled.HasMoved {
		err = r.out.Fail(node.Input{Name: r.Topic + "/" + at.String()}, fmt.Errorf("the offset %d is not in the queue; reading goes on at %d", p.next, pulled.Next))
	}
	if err != nil || pulled.Next == p.next {
		return err
	}
	if err := r.send(at.Queue, pulled.Messages); err != nil {
		return err
	}
	p.next = pulled.Next
	return r.out.AfterAck(func() { p.acked.Store(pulled.Next) })
}

func (r *reader) commit(ctx context.Context, at rocketmq.Place, p *position) (err error) {
	if acked := p.acked.Load(); acked != p.committed {
		if err = r.client.Commit(ctx, at, r.GroupID, acked); err == nil {
			p.committed = acked
		}
	}
	return err
}

func (r *reader) commitAll(ctx context.Context) error {
	if r.route == nil {
		return nil
	}
	return r.eachQueue(func(at rocketmq.Place) error {
		if p := r.positions[at.Queue]; p != nil {
			return r.commit(ctx, at, p)
		}
		return nil
	})
}
