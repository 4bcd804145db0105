package objectstore

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// watchdog ends a request in which nothing has moved for a while, in either direction, and
// follows the temporary redirects that S3 gives for a new bucket. minio-go does neither.
type watchdog struct {
	next             http.RoundTripper
	timeout          time.Duration
	followsRedirects bool
	// wasRedirected makes requests keep a copy of their body, which minio-go cannot give again.
	// The first upload that is redirected may fail for want of one.
	wasRedirected atomic.Bool
}

const maxRedirects = 3

// ifMatch is a context's key for that header, which minio-go cannot put on a DELETE. It needs no signature.
type ifMatch struct{}

func (w *watchdog) RoundTrip(request *http.Request) (*http.Response, error) {
	if etag, ok := request.Context().Value(ifMatch{}).(string); ok && request.Method == http.MethodDelete {
		request = request.Clone(request.Context())
		request.Header.Set("If-Match", etag)
	}
	if request.Body != nil && request.GetBody == nil && w.wasRedirected.Load() {
		body, err := io.ReadAll(request.Body)
		if err = cmp.Or(err, request.Body.Close()); err != nil {
			return nil, err
		}
		request = request.Clone(request.Context())
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		request.Body, _ = request.GetBody()
	}
	response, err := w.once(request)
	for range maxRedirects {
		if err != nil || response.StatusCode != http.StatusTemporaryRedirect || !w.followsRedirects {
			break
		}
		w.wasRedirected.Store(true)
		target, locationErr := response.Location()
		// The request is signed for its Host header, which stays. It is not sent in the clear if it was not before.
		if locationErr != nil || request.URL.Scheme == "https" && target.Scheme != "https" || request.Body != nil && request.GetBody == nil {
			break
		}
		_ = response.Body.Close() // it only says where to go
		moved := request.Clone(request.Context())
		moved.URL, moved.Host = target, cmp.Or(request.Host, request.URL.Host)
		if request.Body != nil {
			if moved.Body, err = request.GetBody(); err != nil {
				return nil, err
			}
		}
		request = moved
		response, err = w.once(request)
	}
	return response, err
}

func (w *watchdog) once(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	stalled := fmt.Errorf("the server was silent for %s", w.timeout)
	timer := time.AfterFunc(w.timeout, func() { cancel(stalled) })
	request = request.WithContext(ctx)
	if request.Body != nil && request.Body != http.NoBody {
		request.Body = &timedBody{request.Body, timer, w.timeout}
	}
	response, err := w.next.RoundTrip(request)
	timer.Stop()
	if err != nil {
		if errors.Is(context.Cause(ctx), stalled) {
			err = stalled
		}
		cancel(nil)
		return nil, err
	}
	response.Body = &receivedBody{timedBody{response.Body, timer, w.timeout}, cancel}
	return response, nil
}

// timedBody starts the timer anew at each Read.
type timedBody struct {
	io.ReadCloser
	timer   *time.Timer
	timeout time.Duration
}

func (b *timedBody) Read(p []byte) (int, error) {
	b.timer.Reset(b.timeout)
	return b.ReadCloser.Read(p)
}

// receivedBody counts only the time in Read, since back pressure may hold a reader for any length of time.
type receivedBody struct {
	timedBody
	cancel context.CancelCauseFunc
}

func (b *receivedBody) Read(p []byte) (int, error) {
	defer b.timer.Stop()
	return b.timedBody.Read(p)
}

func (b *receivedBody) Close() error {
	defer b.cancel(nil)
	return b.ReadCloser.Close()
}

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
