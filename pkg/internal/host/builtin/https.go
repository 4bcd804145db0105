package builtin

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"
)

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
