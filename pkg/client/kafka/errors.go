package kafka

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"syscall"

	kafkago "github.com/segmentio/kafka-go"

	"github.com/numastash/numastash/pkg/client/network"
	"github.com/numastash/numastash/pkg/retry"
)

// explained is an error that is in our words already.
type explained struct{ error }

func (e explained) Unwrap() error { return e.error }

func misconfigured(format string, args ...any) error {
	return explained{retry.Misconfigured(fmt.Errorf(format, args...))}
}

// MissingTopic is the error for a topic that [Client.Topics] does not list.
func MissingTopic(name string) error {
	return misconfigured("the topic %s does not exist, or this user may not see it", name)
}

// Explain puts an error in a user's words, and marks one that wrong settings would cause.
func (c *Client) Explain(err error) error {
	if own, ok := errors.AsType[explained](err); ok {
		return own
	}
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	cluster := "Kafka at " + strings.Join(c.settings.Brokers, ",")
	if cause := network.ExplainTLS(err); cause != nil {
		return misconfigured("%s: %w", cluster, cause)
	}
	code, _ := errors.AsType[kafkago.Error](err)
	turnedAway := !c.reached.Load() && (errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET))
	if turnedAway && c.triedLogin.Load() {
		code = kafkago.SASLAuthenticationFailed
	}
	switch code {
	case kafkago.SASLAuthenticationFailed:
		return misconfigured("%s refused the login: check %s", cluster, c.settings.loginOptions())
	case kafkago.UnsupportedSASLMechanism, kafkago.IllegalSASLState:
		return misconfigured("%s does not offer SASL with %s on this port", cluster, c.settings.SASLMechanism)
	case kafkago.TopicAuthorizationFailed, kafkago.GroupAuthorizationFailed, kafkago.ClusterAuthorizationFailed,
		kafkago.InvalidSessionTimeout, kafkago.InconsistentGroupProtocol, kafkago.InvalidGroupId:
		return misconfigured("%s: %w", cluster, code)
	}
	if turnedAway {
		return fmt.Errorf("%s hung up: it is down, or SECURITY_PROTOCOL (now %s) is not what this port speaks", cluster, c.settings.SecurityProtocol)
	}
	return fmt.Errorf("%s: %w", cluster, err)
}
