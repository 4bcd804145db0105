// Package cache is a filter's memory of what it has looked up or seen. Its keys come from events,
// so it is bounded in bytes as well as in entries.
package cache

import (
	"context"
	"errors"
	"math"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// MaxBytes is what one cache holds at most.
const MaxBytes = 32 << 20

// entryBytes is what the list and the map need for an entry.
const entryBytes = 160

// Cache drops the entry that was used longest ago when it is full. It is safe for concurrent use.
type Cache[K comparable, V any] struct {
	maxEntries int
	lifetime   time.Duration

	mu      sync.Mutex
	entries *simplelru.LRU[K, entry[V]]
	bytes   int
	loads   map[K]*load[V]
}

type entry[V any] struct {
	value   V
	bytes   int
	written time.Time
}

// New returns a cache whose entries expire a lifetime after they are put, or never if that is 0.
// With a maxEntries of 0 it keeps nothing.
func New[K comparable, V any](maxEntries int, lifetime time.Duration) *Cache[K, V] {
	c := &Cache[K, V]{maxEntries: maxEntries, lifetime: lifetime, loads: map[K]*load[V]{}}
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ K, dropped entry[V]) { c.bytes -= dropped.bytes }) // the size is valid
	return c
}

// Get returns a key's value, unless that is absent or has expired.
func (c *Cache[K, V]) Get(key K) (value V, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.get(key)
}

func (c *Cache[K, V]) get(key K) (value V, found bool) {
	known, found := c.entries.Get(key)
	if found && c.lifetime > 0 && time.Since(known.written) >= c.lifetime {
		c.entries.Remove(key)
		return value, false
	}
	return known.value, found
}

// Put keeps a value, which points to so many bytes. A key that is a string is copied, since it may be a part of a large payload.
func (c *Cache[K, V]) Put(key K, value V, bytes int) {
	if text, isText := any(&key).(*string); isText {
		*text = strings.Clone(*text)
		bytes += len(*text)
	}
	bytes += entryBytes
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(key)
	if bytes > MaxBytes/8 { // it would drive out too many others
		return
	}
	c.entries.Add(key, entry[V]{value, bytes, time.Now()})
	c.bytes += bytes
	for c.bytes > MaxBytes || c.entries.Len() > c.maxEntries {
		c.entries.RemoveOldest()
	}
}

// load is a call that others with the same key wait for.
type load[V any] struct {
	done  chan struct{}
	value V
	err   error
}

var errAbandoned = errors.New("the look-up was abandoned")

// Load returns a key's value, and calls fetch for one that is not there. Callers that want the same key meanwhile share
// that call, and its error, which is not kept. A cache that keeps nothing shares nothing.
func (c *Cache[K, V]) Load(ctx context.Context, key K, fetch func() (value V, bytes int, err error)) (V, error) {
	if c.maxEntries == 0 {
		value, _, err := fetch()
		return value, err
	}
	for {
		value, pending, isOwn := c.getOrJoin(key)
		if pending == nil {
			return value, nil
		}
		if isOwn {
			return c.fill(ctx, key, pending, fetch)
		}
		select {
		case <-ctx.Done():
			return value, ctx.Err()
		case <-pending.done:
		}
		if !errors.Is(pending.err, errAbandoned) {
			return pending.value, pending.err
		}
	}
}

func (c *Cache[K, V]) getOrJoin(key K) (value V, pending *load[V], isOwn bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	value, found := c.get(key)
	if found {
		return value, nil, false
	}
	if pending = c.loads[key]; pending != nil {
		return value, pending, false
	}
	c.loads[key] = &load[V]{done: make(chan struct{}), err: errAbandoned}
	return value, c.loads[key], true
}

// fill leaves the load abandoned after a panic or the end of its context, which are no concern of those who wait.
func (c *Cache[K, V]) fill(ctx context.Context, key K, own *load[V], fetch func() (V, int, error)) (V, error) {
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.loads, key)
		close(own.done)
	}()
	value, bytes, err := fetch()
	if err == nil {
		c.Put(key, value, bytes)
	}
	if ctx.Err() == nil {
		own.value, own.err = value, err
	}
	return value, err
}
