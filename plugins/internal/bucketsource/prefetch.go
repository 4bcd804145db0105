package bucketsource

import (
	"context"
	"io"

	"github.com/numastash/numastash/pkg/client/objectstore"
)

// A small object costs a round trip and little else, so several are fetched ahead.
const (
	maxFetchedAhead = 16
	maxFetchedBytes = 256 << 10
)

type fetched struct {
	entry
	ready     chan struct{}
	content   []byte // nil for an object that is large, or that could not be fetched
	described objectstore.Object
}

// fetchAhead gives the entries in order, until ctx ends.
func (r *reader) fetchAhead(ctx context.Context, entries []entry) <-chan *fetched {
	queue := make(chan *fetched, maxFetchedAhead)
	go func() {
		defer close(queue)
		for _, e := range entries {
			next := &fetched{entry: e, ready: make(chan struct{})}
			select {
			case queue <- next:
				go next.fetch(ctx, r.bucket)
			case <-ctx.Done():
				return
			}
		}
	}()
	return queue
}

// fetch leaves errors to the ordinary read, which will meet them again.
func (f *fetched) fetch(ctx context.Context, bucket *objectstore.Bucket) {
	defer close(f.ready)
	if f.size > maxFetchedBytes || f.was != unread {
		return
	}
	body, described, err := bucket.Get(ctx, f.object(), 0, -1)
	if err != nil {
		return
	}
	defer body.Close() //nolint:errcheck // it was only read
	if content, err := io.ReadAll(io.LimitReader(body, f.size+1)); err == nil && int64(len(content)) == f.size {
		f.content, f.described = content, described
	}
}
