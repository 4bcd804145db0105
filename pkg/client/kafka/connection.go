// Package kafka is what the kafka source and sink share: the connection, its settings and its errors.
package kafka

import (
	"errors"
	"net"
	"regexp"
	"strconv"
	"strings"

	"github.com/numastash/numastash/pkg/client/network"
	"github.com/numastash/numastash/pkg/config"
)

// Connection is the settings that reach a cluster.
type Connection struct {
	Brokers          Names         `required:"true" desc:"The brokers to ask first, as host:port. A listener's name before it, as in PLAINTEXT://host:port, is ignored."`
	ClientID         string        `default:"numastash" desc:"The name that brokers log and set quotas by."`
	SecurityProtocol string        `default:"plaintext" oneof:"plaintext,ssl,sasl_plaintext,sasl_ssl" desc:"Whether to use TLS, SASL or both."`
	SASLMechanism    string        `oneof:"plain,scram-sha-256,scram-sha-512,oauthbearer,aws_msk_iam" desc:"How to log in."`
	SASLUsername     string        `desc:"The name to log in with, for plain and SCRAM."`
	SASLPassword     config.Secret `desc:"The password to log in with."`
	OAuth
	network.TLSFiles

	RequestTimeoutMs     Millis `default:"40000" desc:"How long a request may take. It also bounds all that a sink does for one batch."`
	RetryBackoffMs       Millis `default:"100" desc:"The first pause after a broker has answered with an error. It doubles up to a second."`
	ReconnectBackoffMs   Millis `default:"50" desc:"The first pause after a connection has failed. It doubles up to a second."`
	MetadataMaxAgeMs     Millis `default:"30000" desc:"How soon new topics and partitions are noticed."`
	ConnectionsMaxIdleMs Millis `default:"30000" desc:"After how long an unused connection is closed."`
	SendBufferBytes      int    `min:"1" desc:"The size of a socket's send buffer. The default is the system's."`
	ReceiveBufferBytes   int    `min:"1" desc:"The size of a socket's receive buffer. The default is the system's."`
}

func (c *Connection) usesTLS() bool  { return strings.HasSuffix(c.SecurityProtocol, "ssl") }
func (c *Connection) usesSASL() bool { return strings.HasPrefix(c.SecurityProtocol, "sasl") }

var listenerName = regexp.MustCompile(`^[\w.-]+://`)

// addresses returns the brokers as host:port.
func (c *Connection) addresses() []string {
	addresses := make([]string, len(c.Brokers))
	for i, broker := range c.Brokers {
		addresses[i] = listenerName.ReplaceAllString(broker, "")
	}
	return addresses
}

// Check refuses settings that contradict each other, or would be ignored.
func (c *Connection) Check() error {
	var errs []error
	for i, address := range c.addresses() {
		listener := strings.ToUpper(listenerName.FindString(c.Brokers[i]))
		_, port, _ := net.SplitHostPort(address)
		_, portErr := strconv.ParseUint(port, 10, 16)
		switch {
		case strings.Contains(address, "@"):
			errs = append(errs, config.Wrongf("BROKERS", "takes only host:port; a login goes in SASL_USERNAME and SASL_PASSWORD"))
		case portErr != nil:
			errs = append(errs, config.Wrongf("BROKERS", "%q is not host:port", c.Brokers[i]))
		case strings.HasSuffix(listener, "SSL://") && !c.usesTLS():
			errs = append(errs, config.Wrongf("BROKERS", "%s does not turn TLS on; SECURITY_PROTOCOL=ssl or sasl_ssl does", listener))
		}
	}
	return errors.Join(append(errs, c.checkLogin(), c.CheckTLS(c.usesTLS(), "SECURITY_PROTOCOL=ssl or sasl_ssl"))...)
}
