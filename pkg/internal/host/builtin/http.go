package builtin

import (
	"cmp"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// HTTPSource takes a message from each POST, and answers when it is acknowledged.
type HTTPSource struct {
	server   *HTTPServer
	token    string
	maxBytes int
	now      func() time.Time
	posts    chan post

	mu       sync.Mutex
	inFlight map[string]bool
	stopped  bool
}

type post struct {
	id      string
	message event.Message
	stored  chan struct{}
}

const maxWaitingPosts = 2000

// NewSource serves POST /vertices/<vertex>. An empty token lets anyone post.
func (s *HTTPServer) NewSource(vertex, token string, maxBytes int, now func() time.Time) *HTTPSource {
	source := &HTTPSource{server: s, token: token, maxBytes: maxBytes, now: now, posts: make(chan post, maxWaitingPosts), inFlight: map[string]bool{}}
	s.routes.HandleFunc("POST /vertices/"+vertex, func(w http.ResponseWriter, r *http.Request) {
		status, text := source.receive(w, r)
		http.Error(w, text, status)
	})
	s.log.Info("listening", "url", "https://"+s.listener.Addr().String()+"/vertices/"+vertex)
	return source
}

func (h *HTTPSource) receive(w http.ResponseWriter, r *http.Request) (status int, text string) {
	if h.token != "" && subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+h.token)) != 1 {
		return http.StatusUnauthorized, "the bearer token is missing or wrong"
	}
	p := post{id: cmp.Or(r.Header.Get("X-Numaflow-Id"), rand.Text()), stored: make(chan struct{})}
	var err error
	p.message, err = h.message(w, r)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge || p.message.Size() > h.maxBytes {
		return http.StatusRequestEntityTooLarge, fmt.Sprintf("with its headers the message is over %d bytes, which would stall a cluster", h.maxBytes)
	}
	if err != nil {
		return http.StatusBadRequest, err.Error()
	}
	if status, text := h.admit(p); status != http.StatusOK {
		return status, text
	}
	select {
	case <-p.stored:
	case <-h.server.closed:
	}
	select {
	case <-p.stored:
		return http.StatusOK, "stored"
	default:
		return http.StatusInternalServerError, "the run ended before the message was stored"
	}
}

func (h *HTTPSource) message(w http.ResponseWriter, r *http.Request) (m event.Message, err error) {
	m.EventTime, m.Headers = h.now(), map[string]string{}
	if text := r.Header.Get("X-Numaflow-Event-Time"); text != "" {
		milliseconds, err := strconv.ParseInt(text, 10, 64)
		m.EventTime = time.UnixMilli(milliseconds).UTC()
		if err != nil || milliseconds < 0 || m.EventTime.Year() > 9999 {
			return m, errors.New("X-Numaflow-Event-Time must be milliseconds since 1970")
		}
	}
	for key := range strings.SplitSeq(r.Header.Get("X-Numaflow-Keys"), ",") {
		key = strings.TrimSpace(key)
		if key != "" {
			m.Keys = append(m.Keys, event.ValidText(key))
		}
	}
	for name, values := range r.Header {
		if name != "Authorization" {
			m.Headers[strings.ToLower(name)] = event.ValidText(strings.Join(values, ", "))
		}
	}
	m.Payload, err = io.ReadAll(http.MaxBytesReader(w, r.Body, int64(h.maxBytes)))
	return m, err
}

func (h *HTTPSource) admit(p post) (status int, text string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.stopped:
		return http.StatusServiceUnavailable, "the run is stopping"
	case h.inFlight[p.id]:
		return http.StatusConflict, "a message with this id is under way"
	case len(h.posts) == cap(h.posts):
		return http.StatusTooManyRequests, "too many messages are waiting"
	}
	h.inFlight[p.id] = true
	h.posts <- p
	return http.StatusOK, ""
}

// Read waits for a post, and takes those that are waiting behind it too.
func (h *HTTPSource) Read(ctx context.Context, count int, timeout time.Duration) (node.Batch, error) {
	var posts []post
	var messages []event.Message
	expired := time.After(timeout)
	for len(posts) == 0 || len(posts) < count && len(h.posts) > 0 {
		select {
		case p, open := <-h.posts:
			if !open {
				return node.Batch{}, io.EOF
			}
			posts, messages, expired = append(posts, p), append(messages, p.message), nil
		case <-expired:
			return node.Batch{Ack: func() {}}, nil
		case <-ctx.Done():
			return node.Batch{}, ctx.Err()
		}
	}
	return node.Batch{Messages: messages, Ack: func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		for _, p := range posts {
			delete(h.inFlight, p.id)
			close(p.stored)
		}
	}}, nil
}

// Stop refuses new posts. Read still gives those that were admitted.
func (h *HTTPSource) Stop() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.stopped {
		h.stopped = true
		close(h.posts)
	}
}

// HTTPServer is the one listener that all of a run's http sources share. As on a cluster,
// it speaks HTTPS with a self-signed certificate.
type HTTPServer struct {
	server   *http.Server
	routes   *http.ServeMux
	listener net.Listener
	log      *slog.Logger
	closed   chan struct{}
}

// ListenHTTP takes the address.
func ListenHTTP(address string, log *slog.Logger) (*HTTPServer, error) {
	certificate, err := selfSigned()
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; --http-addr chooses another address", err)
	}
	s := &HTTPServer{routes: http.NewServeMux(), listener: listener, log: log, closed: make(chan struct{})}
	s.routes.HandleFunc("GET /health", func(http.ResponseWriter, *http.Request) {})
	s.server = &http.Server{
		Handler: s.routes, ReadHeaderTimeout: 10 * time.Second,
		TLSConfig: &tls.Config{Certificates: []tls.Certificate{certificate}},
		ErrorLog:  slog.NewLogLogger(log.Handler(), slog.LevelDebug),
	}
	return s, nil
}

// Serve answers requests. Until then they wait, so that none finds a source missing.
func (s *HTTPServer) Serve() {
	go s.server.ServeTLS(s.listener, "", "") //nolint:errcheck // it ends only by Close
}

// Close answers the requests whose messages were not stored, and stops listening.
func (s *HTTPServer) Close() error {
	close(s.closed)
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if s.server.Shutdown(ctx) != nil { // a client is still sending
		return s.server.Close()
	}
	_ = s.listener.Close() // Shutdown has done so, unless Serve was never called
	return nil
}

func selfSigned() (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	template := &x509.Certificate{DNSNames: []string{"localhost"}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(1, 0, 0)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, err
}
