package listen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
)

// HTTPSettings are those of an [HTTP].
type HTTPSettings struct {
	Login
	MaxContentLength int `default:"10485760" min:"1" desc:"The most bytes of a request's body, as it is sent."`
	MaxUnpackedBytes int `min:"1" desc:"The most bytes of a compressed body, once it is unpacked. The default is twice MAX_CONTENT_LENGTH."`
	MaxPendingBytes  int `min:"1" desc:"The memory for all bodies that are arriving or wait for the pipeline. The default is 32 MiB, or what one request of the largest size needs."`
	TCPSettings
}

// Protocol is what a source speaks over HTTP.
type Protocol interface {
	// Queue gives a request's events to its output. It returns a [Refusal] only before the first.
	Queue(r *Request) error
	// Answer replies to a request. Without a refusal, the pipeline has all its events.
	Answer(w http.ResponseWriter, r *http.Request, refusal *Refusal)
}

// Refusal is why a request is not taken. The sender is told the reason.
type Refusal struct {
	Status int
	Reason string
}

func (r *Refusal) Error() string { return r.Reason }

// Refuse returns a refusal with an HTTP status.
func Refuse(status int, format string, args ...any) *Refusal {
	return &Refusal{status, fmt.Sprintf(format, args...)}
}

// IsTemporary reports whether the sender should try again, after [RetryAfter].
func (r *Refusal) IsTemporary() bool {
	return r.Status == http.StatusTooManyRequests || r.Status == http.StatusServiceUnavailable
}

// RetryAfter is how long a sender is asked to wait.
const RetryAfter = time.Second

const (
	headerTimeout  = 30 * time.Second
	maxHeaderBytes = 32 << 10
	// A sender that has closed only its half of the connection still waits for an answer.
	hangUpGrace = 5 * time.Second
)

var errNotStored = Refuse(http.StatusServiceUnavailable, "the source is stopping; send the request again")

// HTTP serves requests in HTTP/1.1 and 2, and answers each when the pipeline has its events.
// A source that embeds it is a [node.Starter] and an [io.Closer].
type HTTP struct {
	settings HTTPSettings
	setup    *node.Setup
	ports    []*TCP
	budget   budget
	// running is held for reading by each request, and taken for good at the stop.
	running sync.RWMutex
}

// NewHTTP checks the settings. All ports serve the same.
func NewHTTP(bind Bind, ports []int, s HTTPSettings, setup *node.Setup) (*HTTP, error) {
	s.MaxUnpackedBytes = cmp.Or(s.MaxUnpackedBytes, 2*s.MaxContentLength)
	oneRequest := s.MaxContentLength + s.MaxUnpackedBytes + requestBytes + 2
	s.MaxPendingBytes = cmp.Or(s.MaxPendingBytes, max(32<<20, oneRequest))
	h := &HTTP{settings: s, setup: setup, budget: budget{free: s.MaxPendingBytes, arriving: map[*Request]time.Time{}}}
	var portErr, budgetErr error
	for _, port := range ports {
		socket, err := NewTCP(bind, port, s.TCPSettings, setup)
		h.ports, portErr = append(h.ports, socket), cmp.Or(portErr, err)
	}
	if s.MaxPendingBytes < oneRequest {
		budgetErr = config.Wrongf("MAX_PENDING_BYTES", "must be at least %d, to hold one request of MAX_CONTENT_LENGTH and MAX_UNPACKED_BYTES", oneRequest)
	}
	// No record of a body that was taken is too long.
	traits := &setup.Traits.Listener
	traits.MaxFrameBytes, traits.FrameLimit = max(s.MaxContentLength, s.MaxUnpackedBytes), setup.Name("MAX_UNPACKED_BYTES")
	return h, errors.Join(portErr, budgetErr, s.Login.check())
}

// Start takes the ports.
func (h *HTTP) Start(ctx context.Context) error {
	for i, port := range h.ports {
		if err := port.Start(ctx); err != nil {
			h.ports = h.ports[:i]
			return errors.Join(err, h.Close())
		}
	}
	return nil
}

// Close gives up the ports.
func (h *HTTP) Close() (err error) {
	for _, port := range h.ports {
		err = errors.Join(err, port.Close())
	}
	return err
}

// Serve returns when ctx has ended and each request that had arrived whole is answered.
func (h *HTTP) Serve(ctx context.Context, out *node.Output, protocol Protocol) (err error) {
	server := &http.Server{
		Handler:           http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { h.handle(w, r, out, protocol) }),
		ReadHeaderTimeout: headerTimeout, MaxHeaderBytes: maxHeaderBytes, ErrorLog: log.New(serverLog{out}, "", 0),
		Protocols: new(http.Protocols),
		// What HTTP/2 buffers for a connection is outside the budget, so it is the least that the protocol allows.
		HTTP2: &http.HTTP2Config{MaxReadFrameSize: 16 << 10, MaxReceiveBufferPerConnection: 64 << 10},
	}
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetHTTP2(true)
	server.Protocols.SetUnencryptedHTTP2(true)
	failed := make(chan error, len(h.ports))
	for _, port := range h.ports {
		go func(listener net.Listener) { failed <- server.Serve(listener) }(port.Listener(out, "h2", "http/1.1"))
	}
	select {
	case <-ctx.Done():
	case err = <-failed:
	}
	h.budget.close()
	h.running.Lock()
	// The last answers are on their way. A connection that has never sent a request would be waited for in vain.
	lastAnswers, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = server.Shutdown(lastAnswers)
	_ = server.Close()
	return err
}

func (h *HTTP) handle(w http.ResponseWriter, r *http.Request, out *node.Output, protocol Protocol) {
	address, _ := netip.ParseAddrPort(r.RemoteAddr) // it is that of a socket
	request := &Request{Request: r, Sender: senderAt(address), server: h, controller: http.NewResponseController(w)}
	err := h.take(request, out, protocol)
	if err == nil {
		protocol.Answer(w, r, nil)
		return
	}
	refusal, isRefusal := errors.AsType[*Refusal](err)
	if !isRefusal {
		refusal = errNotStored
	}
	if refusal != errNotStored {
		out.Warn("refused a request", fmt.Errorf("%s: %w", request.Sender.IP, refusal))
	}
	if refusal.IsTemporary() {
		w.Header().Set("Retry-After", fmt.Sprint(RetryAfter.Seconds()))
	}
	if refusal.Status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", h.settings.challenge())
	}
	if r.ProtoMajor == 1 { // or the answer would wait for the rest of the body
		w.Header().Set("Connection", "close")
	}
	protocol.Answer(w, r, refusal)
}

func (h *HTTP) take(r *Request, out *node.Output, protocol Protocol) error {
	if !h.settings.admits(r.Request) {
		return Refuse(http.StatusUnauthorized, "the credentials are missing or wrong")
	}
	if !h.running.TryRLock() {
		return errNotStored
	}
	defer h.running.RUnlock()
	defer h.budget.release(r)
	if err := h.budget.reserve(r, requestBytes); err != nil {
		return err
	}
	// A sender that has given up sends its events again, so they need not wait any longer.
	awaited, abandon := context.WithCancel(context.Background())
	defer abandon()
	defer context.AfterFunc(r.Context(), func() { time.AfterFunc(hangUpGrace, abandon) })()
	r.Out = out.Fork(awaited)
	defer r.Out.Flush() //nolint:errcheck // it is for a panic, after which the fork must let go of its event
	if err := protocol.Queue(r); err != nil {
		return err
	}
	return r.Out.Confirm(awaited)
}

// serverLog keeps what net/http says of broken connections from flooding the log.
type serverLog struct{ out *node.Output }

func (l serverLog) Write(line []byte) (int, error) {
	if text := strings.TrimSpace(string(line)); !strings.HasSuffix(text, "EOF") { // as a health check hangs up
		l.out.Warn("closed a connection", errors.New(text))
	}
	return len(line), nil
}
