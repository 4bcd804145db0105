// Package kafka is what the kafka source and sink share: the connection, its settings and its errors.
package kafka

import (
	"errors"
	"net"
	"strconv"
	"strings"

	"github.com/segmentio/kafka-go/sasl"
	"github.com/segmentio/kafka-go/sasl/plain"
	"github.com/segmentio/kafka-go/sasl/scram"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/network"
)

// Connection is the settings that reach a cluster.
type Connection struct {
	Brokers          Names         `required:"true" desc:"The brokers to ask first, as host:port."`
	ClientID         string        `default:"numastash" desc:"The name that brokers log and set quotas by."`
	SecurityProtocol string        `default:"plaintext" oneof:"plaintext,ssl,sasl_plaintext,sasl_ssl" desc:"Whether to use TLS, SASL or both."`
	SASLMechanism    string        `oneof:"plain,scram-sha-256,scram-sha-512" desc:"How to log in."`
	SASLUsername     string        `desc:"The name to log in with."`
	SASLPassword     config.Secret `desc:"The password to log in with."`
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

// Check refuses settings that contradict each other, or would be ignored.
func (c *Connection) Check() error {
	var errs []error
	for _, broker := range c.Brokers {
		_, port, _ := net.SplitHostPort(broker)
		if strings.Contains(broker, "@") {
			errs = append(errs, config.Wrongf("BROKERS", "takes only host:port; a login goes in SASL_USERNAME and SASL_PASSWORD"))
		} else if _, err := strconv.ParseUint(port, 10, 16); err != nil {
			errs = append(errs, config.Wrongf("BROKERS", "%q is not host:port", broker))
		}
	}
	for _, option := range [][2]string{{"SASL_MECHANISM", c.SASLMechanism}, {"SASL_USERNAME", c.SASLUsername}, {"SASL_PASSWORD", string(c.SASLPassword)}} {
		if c.usesSASL() && option[1] == "" {
			errs = append(errs, config.Wrongf(option[0], "is %w, but SECURITY_PROTOCOL=%s needs it", config.ErrUnset, c.SecurityProtocol))
		} else if !c.usesSASL() && option[1] != "" {
			errs = append(errs, config.Wrongf(option[0], "needs SECURITY_PROTOCOL=sasl_ssl or sasl_plaintext"))
		}
	}
	return errors.Join(append(errs, c.CheckTLS(c.usesTLS(), "SECURITY_PROTOCOL=ssl or sasl_ssl"))...)
}

func (c *Connection) mechanism() (sasl.Mechanism, error) {
	algorithm := scram.SHA256
	switch c.SASLMechanism {
	case "":
		return nil, nil
	case "plain":
		return plain.Mechanism{Username: c.SASLUsername, Password: string(c.SASLPassword)}, nil
	case "scram-sha-512":
		algorithm = scram.SHA512
	}
	mechanism, err := scram.Mechanism(algorithm, c.SASLUsername, string(c.SASLPassword))
	if err != nil { // which would quote the password
		return nil, config.Wrongf("SASL_PASSWORD", "it or SASL_USERNAME holds a character that SCRAM forbids")
	}
	return mechanism, nil
}
