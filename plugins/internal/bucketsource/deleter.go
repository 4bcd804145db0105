package bucketsource

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/numastash/numastash/pkg/client/objectstore"
	"github.com/numastash/numastash/pkg/retry"
)

// deleter deletes the objects of which all is acknowledged. What it fails on, or is killed
// before, the next listing hands to it again.
type deleter struct {
	*source
	wake  chan struct{}
	ended chan struct{}

	mu       sync.Mutex
	waiting  []entry
	finished bool
	err      error
}

const (
	deletesAtOnce = 8
	// How long one object is tried, and how long the work may go on after the source is stopped.
	deleteRetryBudget = 5 * time.Second
)

func startDeleter(ctx context.Context, s *source) *deleter {
	d := &deleter{source: s, wake: make(chan struct{}, 1), ended: make(chan struct{})}
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	unwatch := context.AfterFunc(ctx, func() { time.AfterFunc(deleteRetryBudget, cancel) })
	go func() {
		defer close(d.ended)
		defer unwatch()
		for last := false; !last; {
			<-d.wake
			d.mu.Lock()
			entries := d.waiting
			d.waiting, last = nil, d.finished
			d.mu.Unlock()
			d.err = cmp.Or(d.deleteAll(lasting, entries), d.err)
		}
	}()
	return d
}

// add does nothing on a nil deleter.
func (d *deleter) add(e entry) {
	if d != nil && d.processed.advance(e.id(), stored, deleting) {
		d.change(func() { d.waiting = append(d.waiting, e) })
	}
}

func (d *deleter) change(change func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	change()
	select {
	case d.wake <- struct{}{}:
	default:
	}
}

// deleteAll gives up on the rest after one failure.
func (d *deleter) deleteAll(ctx context.Context, entries []entry) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(deletesAtOnce)
	for _, e := range entries {
		group.Go(func() error {
			err := retry.Policy{GiveUpAfter: deleteRetryBudget}.Do(ctx, func() error {
				if err := d.bucket.Delete(ctx, e.object()); !errors.Is(err, objectstore.ErrReplaced) {
					return err
				}
				return nil
			})
			if err != nil {
				d.processed.advance(e.id(), deleting, stored)
				return err
			}
			d.processed.advance(e.id(), deleting, unread) // the same bytes under the same key would be a new object now
			return nil
		})
	}
	err := group.Wait()
	if err != nil {
		d.log.Warn("could not delete an object that was read", "reason", err)
	}
	return err
}

// finish deletes what is waiting, and returns the last failure.
func (d *deleter) finish() error {
	d.change(func() { d.finished = true })
	<-d.ended
	return d.err
}
