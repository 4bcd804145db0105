package poll

import (
	"context"
	"time"

	"github.com/numastash/numastash/pkg/client/network"
	"github.com/numastash/numastash/pkg/lang/timefmt"
)

// Window is the times to ask for. An answer may hold records beyond either end.
type Window struct {
	From, To time.Time
}

// Widened is a window that holds both ends, whether or not a service counts its bounds in.
func (w Window) Widened() Window {
	return Window{w.From.Add(-time.Millisecond), w.To.Add(time.Millisecond)}
}

// ISO spells a time as UTC ISO 8601 with milliseconds.
func ISO(t time.Time) string {
	return string(timefmt.AppendISO(nil, t.UTC().Truncate(time.Millisecond)))
}

// Pager gives one page for each call. After an error, the next call asks for the same page.
type Pager func(ctx context.Context) (Page, error)

// Page is one answer.
type Page struct {
	// Records are JSON objects.
	Records [][]byte
	Last    bool
	// Failure, if set, says why the page, or those after it, cannot be read. It becomes an event.
	Failure error
}

type tooLarge struct{ error }

func (e tooLarge) Unwrap() error { return e.error }

// TooLarge marks an error, or a page's failure, that a shorter window may cure.
func TooLarge(err error) error {
	return tooLarge{err}
}

// RateLimit is a refusal that is waited out, however long that takes.
type RateLimit struct {
	Err  error
	Wait time.Duration // 0 if the service does not say
}

func (e *RateLimit) Error() string { return e.Err.Error() }
func (e *RateLimit) Unwrap() error { return e.Err }

// Limited returns the rate limit of a reply, which may have a Retry-After header.
func Limited(err error, retryAfter string) *RateLimit {
	return &RateLimit{Err: err, Wait: network.RetryAfter(retryAfter)}
}

type unavailable struct {
	error
	wait time.Duration
}

func (e unavailable) Unwrap() error { return e.error }

// Unavailable marks an outage whose reply may have a Retry-After header. Unlike a rate limit, it counts as a failure.
func Unavailable(err error, retryAfter string) error {
	return unavailable{err, network.RetryAfter(retryAfter)}
}
