package journal_test

import (
	"context"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/numastash/numastash/pkg/state"
)

// memory is a store whose clock is an hour behind ours.
type memory struct {
	mu    sync.Mutex
	blobs map[string]blob
}

type blob struct {
	data     []byte
	modified time.Time
}

func (m *memory) names(suffix string) []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.blobs)), func(name string) bool { return !strings.HasSuffix(name, suffix) })
}

// link is one process's way to the store.
type link struct {
	*memory
	down, losesReplies error
}

func (l *link) set(field *error, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	*field = err
}

func (l *link) Put(_ context.Context, name string, data []byte) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.down != nil {
		return l.down
	}
	l.blobs[name] = blob{slices.Clone(data), time.Now().Add(-time.Hour)}
	return l.losesReplies
}

func (l *link) Read(_ context.Context, name string, offset, length int64) ([]byte, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	b, found := l.blobs[name]
	if !found && l.down == nil {
		return nil, fs.ErrNotExist
	}
	rest := b.data[min(offset, int64(len(b.data))):]
	if length >= 0 {
		rest = rest[:min(length, int64(len(rest)))]
	}
	return append([]byte{}, rest...), l.down
}

func (l *link) List(context.Context, string) (entries []state.Entry, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(l.blobs)) {
		entries = append(entries, state.Entry{Name: name, Size: int64(len(l.blobs[name].data)), Modified: l.blobs[name].modified})
	}
	return entries, l.down
}

func (l *link) Delete(_ context.Context, name string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.down == nil {
		delete(l.blobs, name)
	}
	return l.down
}

func (l *link) Address(name string) string {
	return "memory/" + name
}
