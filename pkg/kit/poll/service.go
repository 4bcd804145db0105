package poll

import (
	"context"
	"time"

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

// ISO formats a time as UTC ISO 8601 with milliseconds.
func ISO(t time.Time) string {
	return string(timefmt.AppendISO(nil, t.UTC().Truncate(time.Millisecond)))
}

// Pager gives one page for each call. After an error, the next call asks for the same page.
// The class and the wait of an [httpclient.StatusError] are heeded.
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
