package kafka

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/segmentio/kafka-go/sasl"
	"github.com/segmentio/kafka-go/sasl/plain"
	"github.com/segmentio/kafka-go/sasl/scram"

	"github.com/numastash/numastash/pkg/config"
)

const oauthBearer, mskIAM = "oauthbearer", "aws_msk_iam"

var passwordMechanisms = []string{"plain", "scram-sha-256", "scram-sha-512"}

func (c *Connection) checkLogin() error {
	var errs []error
	usesPassword := c.usesSASL() && (c.SASLMechanism == "" || slices.Contains(passwordMechanisms, c.SASLMechanism))
	check := func(name, value string, isNeeded bool) {
		switch {
		case isNeeded == (value != ""):
		case isNeeded:
			errs = append(errs, config.Wrongf(name, "is %w, but SECURITY_PROTOCOL=%s needs it", config.ErrUnset, c.SecurityProtocol))
		case c.usesSASL():
			errs = append(errs, config.Wrongf(name, "needs SASL_MECHANISM=%s", strings.Join(passwordMechanisms, " or ")))
		default:
			errs = append(errs, config.Wrongf(name, "needs SECURITY_PROTOCOL=sasl_ssl or sasl_plaintext"))
		}
	}
	check("SASL_MECHANISM", c.SASLMechanism, c.usesSASL())
	check("SASL_USERNAME", c.SASLUsername, usesPassword)
	check("SASL_PASSWORD", string(c.SASLPassword), usesPassword)
	return errors.Join(append(errs, c.checkOAuth(c.SASLMechanism == oauthBearer))...)
}

// loginOptions names what to check when a broker refuses the login.
func (c *Connection) loginOptions() string {
	switch c.SASLMechanism {
	case oauthBearer:
		return "that the broker trusts the token's issuer, audience and scope"
	case mskIAM:
		return "the AWS credentials, and that their policy allows kafka-cluster:Connect"
	default:
		return "SASL_USERNAME, SASL_PASSWORD and SASL_MECHANISM"
	}
}

func (c *Connection) mechanism(variables *config.Variables) (sasl.Mechanism, error) {
	algorithm := scram.SHA256
	switch c.SASLMechanism {
	case "":
		return nil, nil
	case oauthBearer:
		return c.newBearerLogin(), nil
	case mskIAM:
		return newIAMLogin(c.Brokers, variables)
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

// watchedLogin notes that a broker has been sent credentials. Some refuse them by hanging up.
type watchedLogin struct {
	sasl.Mechanism
	tried *atomic.Bool
}

func (w watchedLogin) Start(ctx context.Context) (sasl.StateMachine, []byte, error) {
	w.tried.Store(true)
	return w.Mechanism.Start(ctx)
}
