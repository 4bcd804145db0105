// Package mqtt is a connection to a broker of MQTT 5, whose packets Eclipse Paho reads and writes.
//
// Paho's clients are not used: they keep and resend messages themselves, which here is Numaflow's
// job. Nor is MQTT 3.1.1, in which a broker acknowledges a message that it has refused.
package mqtt

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/client/network"
	"github.com/numastash/numastash/pkg/config"
)

// Connection is the settings that the source and the sink share.
type Connection struct {
	Broker   Broker        `required:"true" desc:"The broker, as mqtt://host:1883 or, for TLS, mqtts://host:8883."`
	Username string        `desc:"The name to log in with."`
	Password config.Secret `desc:"The password to log in with."`
	network.TLSFiles
	KeepAlive time.Duration `default:"30s" unit:"s" desc:"How long a connection may be silent before it counts as dead. It is also the time limit for connecting."`
}

// Check refuses settings that contradict each other.
func (c *Connection) Check() error {
	var err error
	if c.KeepAlive < time.Second || c.KeepAlive > 18*time.Hour {
		err = config.Wrongf("KEEP_ALIVE", "must be from 1s to 18h")
	}
	return errors.Join(err, c.CheckTLS(c.Broker.usesTLS, "a BROKER that starts with mqtts://"))
}

// Broker is a setting that is a broker's address.
type Broker struct {
	address string
	usesTLS bool
}

// UnmarshalText also takes the schemes of other clients, and none.
func (b *Broker) UnmarshalText(text []byte) error {
	written := strings.TrimSpace(string(text))
	if !strings.Contains(written, "://") {
		written = "mqtt://" + written
	}
	u, err := url.Parse(written)
	if err != nil || u.Hostname() == "" || u.User != nil || u.RequestURI() != "/" {
		return errors.New("must be an address such as mqtt://host:1883; a login goes in USERNAME and PASSWORD")
	}
	port := "1883"
	switch u.Scheme {
	case "mqtt", "tcp":
	case "mqtts", "ssl", "tls":
		port, b.usesTLS = "8883", true
	default:
		return errors.New("must start with mqtt:// or mqtts://")
	}
	b.address = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), port))
	return nil
}

// Syntax names the type in the reference pages.
func (Broker) Syntax() string { return "URL" }
