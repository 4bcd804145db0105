package cache_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/numastash/numastash/pkg/kit/cache"
)

func held(c *cache.Cache[string, int], keys ...string) (found string) {
	for _, key := range keys {
		if _, ok := c.Get(key); ok {
			found += key[:1]
		}
	}
	return found
}

func TestTheLeastRecentlyUsedGoes(t *testing.T) {
	c := cache.New[string, int](2, 0)
	c.Put("a", 1, 0)
	c.Put("b", 1, 0)
	c.Get("a")
	c.Put("c", 1, 0)
	if got := held(c, "a", "b", "c"); got != "ac" {
		t.Errorf("it holds %q", got)
	}
}

func TestKeysAndValuesCountAsBytes(t *testing.T) {
	const half = cache.MaxBytes / 20
	c := cache.New[string, int](100, 0)
	var keys []string
	for _, letter := range "abcdefghijkl" {
		keys = append(keys, strings.Repeat(string(letter), half))
		c.Put(keys[len(keys)-1], 1, half)
		c.Put(keys[len(keys)-1], 2, half)
	}
	c.Put("z", 1, cache.MaxBytes/2)
	if got := held(c, append(keys, "z")...); got != "defghijkl" {
		t.Errorf("it holds %q", got)
	}
}

func TestEntriesExpireThoughTheyAreUsed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, off := cache.New[string, int](2, time.Minute), cache.Expiring[string, int](2, 0)
		c.Put("a", 1, 0)
		off.Put("a", 1, 0)
		time.Sleep(59 * time.Second)
		before := held(c, "a")
		time.Sleep(time.Second)
		if before != "a" || held(c, "a") != "" || held(off, "a") != "" {
			t.Errorf("it holds %q, then %q, and without a lifetime %q", before, held(c, "a"), held(off, "a"))
		}
	})
}

func TestLoadsAreShared(t *testing.T) {
	for _, c := range []struct {
		name  string
		size  int
		first func(cancel func()) error
		want  string
	}{
		{"an answer is kept", 1, func(func()) error { return nil }, "1 <nil>, then 1"},
		{"an error is not", 1, func(func()) error { return errors.New("refused") }, "1 refused, then 2"},
		{"the first caller leaves", 1, func(cancel func()) error { cancel(); return context.Canceled }, "2 <nil>, then 2"},
		{"the first caller panics", 1, func(func()) error { panic("oops") }, "2 <nil>, then 2"},
		{"no cache", 0, func(func()) error { return nil }, "2 <nil>, then 3"},
	} {
		synctest.Test(t, func(t *testing.T) {
			answers, calls := cache.New[string, int](c.size, 0), 0
			count := func() (int, int, error) { calls++; return calls, 0, nil }
			var first sync.WaitGroup
			first.Go(func() {
				defer func() { _ = recover() }()
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				_, _ = answers.Load(ctx, "k", func() (int, int, error) {
					calls++
					time.Sleep(time.Second)
					return 1, 0, c.first(cancel)
				})
			})
			synctest.Wait()
			second, err := answers.Load(t.Context(), "k", count)
			first.Wait()
			third, _ := answers.Load(t.Context(), "k", count)
			if got := fmt.Sprint(second, " ", err, ", then ", third); got != c.want {
				t.Errorf("%s: got %s, want %s", c.name, got, c.want)
			}
		})
	}
}
