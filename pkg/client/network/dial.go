package network

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/retry"
)

// TLSFiles is the settings of a client's TLS.
type TLSFiles struct {
	TLSCaFile   string `file:"true" desc:"A PEM file of the CA certificates to trust, in place of the system's."`
	TLSCertFile string `desc:"A PEM file with this client's certificate, for mutual TLS."`
	TLSKeyFile  string `sensitive:"true" desc:"A PEM file with that certificate's key."`
}

// CheckTLS refuses files that would be ignored. The setting in needs is the one that turns TLS on.
func (f *TLSFiles) CheckTLS(isUsed bool, needs string) error {
	var errs config.Checks
	for _, option := range [][2]string{{"TLS_CA_FILE", f.TLSCaFile}, {"TLS_CERT_FILE", f.TLSCertFile}, {"TLS_KEY_FILE", f.TLSKeyFile}} {
		errs.WrongIf(!isUsed && option[1] != "", option[0], "needs %s", needs)
	}
	errs.WrongIf((f.TLSCertFile == "") != (f.TLSKeyFile == ""), "TLS_KEY_FILE", "and TLS_CERT_FILE go together")
	return errors.Join(errs...)
}

// TLSConfig reads the files. The client's certificate is read again for each connection, so that a renewed one needs no restart.
func (f *TLSFiles) TLSConfig() (*tls.Config, error) {
	configuration, err := TrustFile(f.TLSCaFile)
	if err != nil {
		return nil, fmt.Errorf("TLS_CA_FILE: %w", err)
	}
	if f.TLSCertFile != "" {
		configuration.GetClientCertificate = f.loadCertificate
		_, err = f.loadCertificate(nil)
	}
	return configuration, err
}

func (f *TLSFiles) loadCertificate(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
	certificate, err := tls.LoadX509KeyPair(f.TLSCertFile, f.TLSKeyFile)
	if err != nil {
		return nil, fmt.Errorf("TLS_CERT_FILE and TLS_KEY_FILE: %w", err)
	}
	return &certificate, nil
}

// Dial opens a TCP connection, with or without TLS. A failure of TLS is [retry.Misconfigured].
func (f *TLSFiles) Dial(ctx context.Context, address string, usesTLS bool) (net.Conn, error) {
	if !usesTLS {
		return new(net.Dialer).DialContext(ctx, "tcp", address)
	}
	configuration, err := f.TLSConfig()
	if err != nil {
		return nil, retry.Misconfigured(err)
	}
	connection, err := (&tls.Dialer{Config: configuration}).DialContext(ctx, "tcp", address)
	return connection, cmp.Or(MarkTLS(err), err)
}

// MarkTLS is [ExplainTLS], marked as [retry.Misconfigured].
func MarkTLS(err error) error {
	if explained := ExplainTLS(err); explained != nil {
		return retry.Misconfigured(explained)
	}
	return nil
}
