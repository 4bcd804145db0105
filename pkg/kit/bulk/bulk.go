// Package bulk is the base of a sink that sends events in requests. It fills each request up to a size
// and a count, keeps a result for each item, and halves a request that is refused until the item at fault is alone.
package bulk

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/retry"
)

// Item is what a sink embeds in its own form of an event.
type Item struct {
	// Event is its place in the delivery.
	Event int
	// Size is the bytes that it adds to a request.
	Size int
	// Err is nil once it is stored, and [Refused] if it never will be. Any other error is to be tried again.
	Err error
}

func (i *Item) item() *Item { return i }

// Embedder is a pointer to a struct that embeds [Item].
type Embedder interface{ item() *Item }

type refused struct{ error }

func (e refused) Unwrap() error { return e.error }

// Refused marks the error of an item that will never be taken, or of a request that was
// not stored because of its size or of one of its items.
func Refused(err error) error {
	return refused{err}
}

// IsRefused reports whether err is so marked.
func IsRefused(err error) bool {
	_, is := errors.AsType[refused](err)
	return is
}

// Collect makes an item of each of a delivery's events, which are its Events or its Parsed. It rejects those that make none.
func Collect[T Embedder](batch *node.Delivery, events iter.Seq2[int, *event.Event], newItem func(*event.Event) (T, error)) []T {
	items := make([]T, 0, batch.Len())
	for i, e := range events {
		item, err := newItem(e)
		if err != nil {
			batch.Reject(i, err)
			continue
		}
		item.item().Event = i
		items = append(items, item)
	}
	return items
}

// Sender sends one list of items at a time. The zero Sender puts them all in one request.
type Sender[T Embedder] struct {
	// MaxBytes and MaxItems limit a request, unless they are 0. An item over MaxBytes goes alone.
	MaxBytes, MaxItems int
	// Together, if set, says whether two neighbours may share a request.
	Together func(a, b T) bool
	// Concurrency is how many requests may be under way. Above 1, items lose their order.
	Concurrency int

	mu     sync.Mutex
	outage error
	// delayedBy is the outage that asked for no request before notBefore.
	delayedBy error
	notBefore time.Time
}

// Send leaves a result in each item. The function request sends its items, and returns one of these:
//
//   - nil if they are stored, but for those in which it has set Err;
//   - a [Refused] error, after which each half is sent, and a single item keeps the error;
//   - any other error, which is an outage. No request is begun after it, which spares the server and keeps
//     the order, and the items that are left get it too. The next Send waits as long as [retry.After] says.
//
// Send returns the outage.
func (s *Sender[T]) Send(ctx context.Context, items []T, request func([]T) error) error {
	s.outage = s.awaitDelay(ctx)
	var requests sync.WaitGroup
	slots := make(chan struct{}, s.Concurrency)
	for len(items) > 0 {
		first := items[:s.fitting(items)]
		items = items[len(first):]
		if s.Concurrency <= 1 { // in the caller's goroutine, whose panics the host catches
			s.sendOrHalve(first, request)
			continue
		}
		slots <- struct{}{}
		requests.Go(func() {
			s.sendOrHalve(first, request)
			<-slots
		})
	}
	requests.Wait()
	return s.outage
}

// awaitDelay cuts a long wait into several answers, so that the sink is not taken for dead.
func (s *Sender[T]) awaitDelay(ctx context.Context) error {
	const longestWait = 20 * time.Second
	wait := time.Until(s.notBefore)
	if wait <= 0 {
		return nil
	}
	if err := retry.Sleep(ctx, min(wait, longestWait)); err != nil || wait <= longestWait {
		return err
	}
	return fmt.Errorf("waiting until %s, as Retry-After asks: %w", s.notBefore.UTC().Format(time.RFC3339), s.delayedBy)
}

// fitting counts the first items that can share a request.
func (s *Sender[T]) fitting(items []T) int {
	size := 0
	for i, item := range items {
		size += item.item().Size
		if i > 0 && (i == s.MaxItems || s.MaxBytes > 0 && size > s.MaxBytes || s.Together != nil && !s.Together(items[i-1], item)) {
			return i
		}
	}
	return len(items)
}

func (s *Sender[T]) sendOrHalve(items []T, request func([]T) error) {
	s.mu.Lock()
	outage := s.outage
	s.mu.Unlock()
	setResults(items, outage)
	if outage != nil {
		return
	}
	switch err := request(items); {
	case err == nil:
	case !IsRefused(err):
		setResults(items, err)
		s.noteOutage(err)
	case len(items) == 1:
		setResults(items, err)
	default:
		s.sendOrHalve(items[:len(items)/2], request)
		s.sendOrHalve(items[len(items)/2:], request)
	}
}

func (s *Sender[T]) noteOutage(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.outage = err
	if until := time.Now().Add(retry.After(err)); until.After(s.notBefore) {
		s.notBefore, s.delayedBy = until, err
	}
}

func setResults[T Embedder](items []T, err error) {
	for _, item := range items {
		item.item().Err = err
	}
}

// Report gives a delivery its items' results.
func Report[T Embedder](batch *node.Delivery, items []T) {
	for _, item := range items {
		if i := item.item(); IsRefused(i.Err) {
			batch.Reject(i.Event, i.Err)
		} else if i.Err != nil {
			batch.Retry(i.Event, i.Err)
		}
	}
}
