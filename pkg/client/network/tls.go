// Package network holds what all connectors need of TCP and TLS.
package network

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
)

// TrustFile returns a configuration that trusts the CA certificates in a PEM file, or without one the system's.
func TrustFile(path string) (*tls.Config, error) {
	configuration := &tls.Config{MinVersion: tls.VersionTLS12}
	if path == "" {
		return configuration, nil
	}
	pem, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	configuration.RootCAs = x509.NewCertPool()
	if !configuration.RootCAs.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("%s holds no PEM certificate", path)
	}
	return configuration, nil
}

// ExplainTLS returns what is wrong if err is a failure of TLS itself, and otherwise nil.
func ExplainTLS(err error) error {
	if failure, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		if _, unknown := errors.AsType[x509.UnknownAuthorityError](failure.Err); unknown {
			return errors.New("TLS: the server's certificate is signed by an authority that is not trusted; TLS_CA_FILE names others")
		}
		return fmt.Errorf("TLS: the server's certificate is refused: %w", failure.Err)
	}
	if _, plain := errors.AsType[tls.RecordHeaderError](err); plain || errors.Is(err, http.ErrSchemeMismatch) {
		return errors.New("TLS: the server does not speak it on this port")
	}
	if alert, ok := errors.AsType[*net.OpError](err); ok && alert.Op == "remote error" {
		return fmt.Errorf("TLS: the server refused the connection: %w", alert.Err)
	}
	return nil
}

// WithoutURL leaves out of an error the URL, which may hold a secret.
func WithoutURL(err error) error {
	if named, ok := errors.AsType[*url.Error](err); ok {
		return named.Err
	}
	return err
}
