package httpclient

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/retry"
)

// Class is what a failure's status says about sending the request again.
type Class uint8

// The error classes, from the one that is surest to pass to the one that is least so.
const (
	RateLimit          Class = iota // it will be taken later
	Retry                           // the server is in trouble
	TooLarge                        // a smaller one may be taken
	RefusedCredentials              // none is taken from this user
	Permanent                       // it will get the same answer
)

// Classify returns the class of a status that is not the one hoped for.
func Classify(status int) Class {
	switch {
	case status == http.StatusTooManyRequests:
		return RateLimit
	case status == http.StatusRequestTimeout, status/100 == 5 && status != http.StatusNotImplemented:
		return Retry
	case status == http.StatusRequestEntityTooLarge:
		return TooLarge
	case status == http.StatusUnauthorized, status == http.StatusForbidden, status == http.StatusProxyAuthRequired:
		return RefusedCredentials
	default:
		return Permanent
	}
}

// StatusError is a reply as an error. A node that knows its service better may change the class.
type StatusError struct {
	Class   Class
	Status  int
	Message string
	// Wait is what Retry-After asks for, up to an hour, or 0.
	Wait time.Duration
}

func (e *StatusError) Error() string { return e.Message }

// RetryAfter serves [retry.After].
func (e *StatusError) RetryAfter() time.Duration { return e.Wait }

// Unwrap makes the classes that wrong settings would explain [retry.Misconfigured].
func (e *StatusError) Unwrap() error {
	if e.Class == RefusedCredentials || e.Class == Permanent {
		return retry.Misconfigured(errors.New(e.Message))
	}
	return nil
}

// Refusal makes an error of a reply, whatever its status.
func (c *Client) Refusal(r *Reply) *StatusError {
	e := &StatusError{Class: Classify(r.Status), Status: r.Status}
	e.Message = fmt.Sprintf("%s answers %d %s", r.URL.Host, r.Status, http.StatusText(r.Status))
	if c.variables != nil && len(r.Body) > 0 {
		e.Message += ": " + c.Quote(r.Body)
	}
	retryAfter := r.Header.Get("Retry-After")
	e.Wait = min(max(parseRetryAfter(retryAfter), 0), time.Hour)
	if retryAfter != "" && r.Status == http.StatusForbidden { // as GitHub reports one
		e.Class = RateLimit
	}
	return e
}

func parseRetryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseInt(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(header); err == nil {
		return time.Until(at)
	}
	return 0
}

// Quote gives the start of a body on one line, for a client of [Access]. Secrets go first, since a changed one is not found.
func (c *Client) Quote(body []byte) string {
	const searched = 16 << 10
	clean := c.variables.Redact(string(body[:min(len(body), searched)]))
	return fmt.Sprintf("%.300q", strings.Join(strings.Fields(clean), " "))
}
