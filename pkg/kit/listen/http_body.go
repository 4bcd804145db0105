package listen

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"

	"github.com/numastash/numastash/pkg/node"
)

// Request is one sender's request. What is read of it counts against MAX_PENDING_BYTES until it is answered.
type Request struct {
	*http.Request
	// Out is the request's own.
	Out    *node.Output
	Sender Sender

	server     *HTTP
	controller *http.ResponseController
	reserved   int
}

// MediaType is the Content-Type in lower case, without its parameters.
func MediaType(r *http.Request) string {
	mediaType, _, _ := strings.Cut(r.Header.Get("Content-Type"), ";")
	return strings.ToLower(strings.TrimSpace(mediaType))
}

// ReadPrefix fills p with the start of a body, for a protocol that has the length of the rest there. Set ContentLength to that.
func (r *Request) ReadPrefix(p []byte) error {
	r.ContentLength = -1
	if err := r.server.budget.beginArrival(r); err != nil {
		return err
	}
	defer r.server.budget.endArrival(r)
	if _, err := io.ReadFull(r.Body, p); err != nil {
		return unreadable(err)
	}
	return nil
}

// ReadBody returns the whole body, with its Content-Encoding undone. Nothing will change those bytes.
func (r *Request) ReadBody() ([]byte, error) {
	limit := r.server.settings.MaxContentLength
	if r.ContentLength > int64(limit) {
		return nil, r.tooLarge(limit, "MAX_CONTENT_LENGTH")
	}
	if r.ContentLength >= 0 {
		limit = int(r.ContentLength)
	}
	if err := r.server.budget.beginArrival(r); err != nil {
		return nil, err
	}
	body, err := r.readAll(r.Body, limit, "MAX_CONTENT_LENGTH")
	r.server.budget.endArrival(r)
	if err != nil {
		return nil, err
	}
	return r.Unpack(body, r.Header.Get("Content-Encoding"))
}

// Unpack undoes an encoding.
func (r *Request) Unpack(packed []byte, encoding string) ([]byte, error) {
	var unpacked io.Reader
	var err error
	switch strings.ToLower(encoding) {
	case "", "identity":
		return packed, nil
	case "gzip", "x-gzip":
		unpacked, err = gzip.NewReader(bytes.NewReader(packed))
	case "deflate":
		unpacked, err = zlib.NewReader(bytes.NewReader(packed))
	default:
		return nil, Refuse(http.StatusUnsupportedMediaType, "the encoding %.20q is not known: use gzip", encoding)
	}
	if err != nil {
		return nil, unreadable(err)
	}
	return r.readAll(unpacked, r.server.settings.MaxUnpackedBytes, "MAX_UNPACKED_BYTES")
}

// readAll reserves memory as the bytes come, so that a sender cannot take it by announcing them.
func (r *Request) readAll(from io.Reader, limit int, option string) (data []byte, err error) {
	for {
		if len(data) == cap(data) {
			size := min(max(4*len(data), 4<<10), limit+1)
			if err := r.server.budget.reserve(r, size-len(data)); err != nil {
				return nil, err
			}
			data = append(make([]byte, 0, size), data...)
		}
		n, err := from.Read(data[len(data):cap(data)])
		switch data = data[:len(data)+n]; {
		case len(data) > limit:
			return nil, r.tooLarge(limit, option)
		case err == io.EOF:
			return data, nil
		case err != nil:
			return nil, unreadable(err)
		}
	}
}

func unreadable(err error) error {
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return Refuse(http.StatusServiceUnavailable, "the body was still arriving when the source stopped or needed its memory; send it again")
	}
	return Refuse(http.StatusBadRequest, "the body cannot be read: %v", err)
}

func (r *Request) tooLarge(limit int, option string) error {
	return Refuse(http.StatusRequestEntityTooLarge, "the body is larger than the limit of %d bytes (%s)", limit, r.server.setup.Name(option))
}

const (
	// requestBytes is what a request counts for beside its body.
	requestBytes = 8 << 10
	// A body that has been arriving for so long gives way when the budget is spent.
	slowBody = 2 * time.Second
)

// budget is the memory that all requests share.
type budget struct {
	mu       sync.Mutex
	free     int
	arriving map[*Request]time.Time // since when
	isClosed bool
}

func (b *budget) reserve(r *Request, size int) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if size > b.free {
		return b.refuse(r)
	}
	b.free -= size
	r.reserved += size
	return nil
}

func (b *budget) refuse(r *Request) error {
	b.interrupt(slowBody)
	return Refuse(http.StatusTooManyRequests, "too many bytes wait for the pipeline (%s); send the request again", r.server.setup.Name("MAX_PENDING_BYTES"))
}

func (b *budget) release(r *Request) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.free += r.reserved
}

func (b *budget) beginArrival(r *Request) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.isClosed {
		return errNotStored
	}
	if r.ContentLength > int64(b.free) { // it would be read in vain
		return b.refuse(r)
	}
	b.arriving[r] = time.Now()
	return nil
}

func (b *budget) endArrival(r *Request) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.arriving, r)
}

// close ends the reading of bodies.
func (b *budget) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.isClosed = true
	b.interrupt(0)
}

func (b *budget) interrupt(age time.Duration) {
	now := time.Now()
	for r, since := range b.arriving {
		if now.Sub(since) >= age {
			_ = r.controller.SetReadDeadline(since) // it fails only when the connection is closed
			delete(b.arriving, r)
		}
	}
}
