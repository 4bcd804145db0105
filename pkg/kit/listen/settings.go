// Package listen is the base of a source that waits for senders. It has the sockets, TLS, the limits on
// connections and frames, back pressure, and the draining at the end. It binds nothing before Start.
package listen

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"

	"github.com/numastash/numastash/pkg/client/network"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
)

// Bind is the setting HOST.
type Bind struct {
	Host string `desc:"The address to listen at. The default is all interfaces in a pod, and 127.0.0.1 elsewhere."`
}

// address also tells validate of the port.
func (b Bind) address(port int, protocol string, setup *node.Setup) (string, error) {
	if port < 0 || port > 65535 {
		return "", config.Wrongf("PORT", "must be from 0 to 65535")
	}
	if port != 0 {
		setup.Traits.Listener.Ports = append(setup.Traits.Listener.Ports, fmt.Sprintf("%d/%s", port, protocol))
	}
	if !setup.InCluster {
		b.Host = cmp.Or(b.Host, "127.0.0.1")
	}
	return net.JoinHostPort(b.Host, strconv.Itoa(port)), nil
}

// Frames is the setting MAX_FRAME_BYTES.
type Frames struct {
	MaxFrameBytes int `default:"1048576" min:"1" desc:"The longest line or message. A longer one is passed over, and a _sourcefailure event has its start."`
}

// Limit makes it the limit of the source's codec, and of [Conn.Frames].
func (f Frames) Limit(setup *node.Setup) {
	setup.Traits.Listener.MaxFrameBytes, setup.Traits.Listener.FrameLimit = f.MaxFrameBytes, setup.Name("MAX_FRAME_BYTES")
}

// TCPSettings are those of a [TCP].
type TCPSettings struct {
	MaxConnections int    `default:"4096" min:"1" desc:"How many connections one replica serves at once. A further one is reset."`
	TLSCertFile    string `desc:"A PEM file with this server's certificate and its chain. It turns TLS on, and a renewed one needs no restart."`
	TLSKeyFile     string `sensitive:"true" desc:"A PEM file with that certificate's key."`
	TLSCaFile      string `file:"true" desc:"A PEM file of CA certificates. With it, senders need a certificate that one of them has signed."`
	TLSClientAuth  string `oneof:"required,optional" desc:"With optional, a sender without a certificate is served too. The default is required."`
}

// UsesTLS reports whether connections are encrypted.
func (s *TCPSettings) UsesTLS() bool {
	return s.TLSCertFile != ""
}

func (s *TCPSettings) check() error {
	var errs []error
	if s.UsesTLS() != (s.TLSKeyFile != "") {
		errs = append(errs, config.Wrongf("TLS_KEY_FILE", "and TLS_CERT_FILE go together"))
	}
	if s.TLSCaFile != "" && !s.UsesTLS() {
		errs = append(errs, config.Wrongf("TLS_CA_FILE", "needs TLS_CERT_FILE"))
	}
	if s.TLSClientAuth != "" && s.TLSCaFile == "" {
		errs = append(errs, config.Wrongf("TLS_CLIENT_AUTH", "needs TLS_CA_FILE"))
	}
	return errors.Join(errs...)
}

func (s *TCPSettings) tlsConfig() (*tls.Config, error) {
	files := network.TLSFiles{TLSCaFile: s.TLSCaFile, TLSCertFile: s.TLSCertFile, TLSKeyFile: s.TLSKeyFile}
	asClient, err := files.TLSConfig()
	if err != nil {
		return nil, err
	}
	server := &tls.Config{
		MinVersion: asClient.MinVersion, ClientCAs: asClient.RootCAs,
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return asClient.GetClientCertificate(nil) },
		// A sender that never reads would reset its connection for the unread tickets, and so lose its last lines.
		SessionTicketsDisabled: true,
	}
	switch {
	case s.TLSClientAuth == "optional":
		server.ClientAuth = tls.VerifyClientCertIfGiven
	case s.TLSCaFile != "":
		server.ClientAuth = tls.RequireAndVerifyClientCert
	}
	return server, nil
}

// Sender is who has sent an event.
type Sender struct {
	IP   string
	Port int
	// Subject is that of its certificate, if it has shown one.
	Subject string
}

// SampleSender is the sender of the samples of test and trace.
var SampleSender = Sender{IP: "127.0.0.1", Port: 49152}

func senderAt(address netip.AddrPort) Sender {
	return Sender{IP: address.Addr().Unmap().String(), Port: int(address.Port())}
}

// String names the sender in a failure.
func (s Sender) String() string {
	return net.JoinHostPort(s.IP, strconv.Itoa(s.Port))
}
