package objectstore

import (
	"context"
	"io"
	"sync"
)

// Stream is [Bucket.Get] for the rest of an object. When the reply breaks off, as one does that has
// waited long for its reader, it asks again from that byte, so a decompressor above it can go on.
func (b *Bucket) Stream(ctx context.Context, object Object, offset int64) (io.ReadCloser, Object, error) {
	ctx, cancel := context.WithCancel(ctx)
	body, described, err := b.Get(ctx, object, offset, -1)
	if err != nil {
		cancel()
		return nil, described, err
	}
	reopen := func(offset int64) (io.ReadCloser, Object, error) { return b.Get(ctx, described, offset, -1) }
	return &stream{body: body, reopen: reopen, cancel: cancel, offset: offset, openedAt: offset}, described, nil
}

type stream struct {
	reopen func(offset int64) (io.ReadCloser, Object, error)
	cancel context.CancelFunc

	mu               sync.Mutex // Close may come during a Read
	body             io.ReadCloser
	offset, openedAt int64
}

func (s *stream) Read(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	n, err := s.body.Read(p)
	s.offset += int64(n)
	// A reply that gave nothing is an outage, which is the caller's to wait for.
	if err == nil || err == io.EOF || s.offset == s.openedAt { //nolint:errorlint // only EOF itself is a clean end
		return n, err
	}
	body, _, err := s.reopen(s.offset)
	s.openedAt = s.offset
	if err == nil {
		_ = s.body.Close() // it is broken
		s.body = body
	}
	return n, err
}

func (s *stream) Close() error {
	s.cancel()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.body.Close()
}
