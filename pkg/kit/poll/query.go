package poll

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/timefmt"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/retry"
)

// errRestart asks for a query to be begun anew. The dedupe set drops what it has given already.
var errRestart = errors.New("restart")

// query is one reading of a window, page by page.
type query struct {
	*reader
	Window
	pager Pager
	pages int
	// floor is the time below which records are delivered and forgotten.
	floor time.Time
	// A service is believed to sort only if it is seen to.
	earliest, latest time.Time
	unsorted         bool
}

// read sends a window's new records, and reports whether a page was damaged.
func (r *reader) read(ctx context.Context, w Window) (damaged bool, err error) {
	r.sent.Timed.Rewind()
	zone := r.out.Execution().Current.Location()
	q := &query{reader: r, Window: w, pager: r.Open(Window{w.From.In(zone), w.To.In(zone)}), floor: r.sent.From}
	for page := (Page{}); !page.Last && err == nil; q.pages++ {
		if page, err = q.fetch(ctx); err != nil {
			break
		}
		damaged = damaged || page.Failure != nil
		if err = q.send(page.Records, damaged); err == nil && page.Failure != nil {
			err = r.out.Fail(node.Input{Name: q.name()}, page.Failure)
		}
	}
	return damaged, err
}

func (q *query) name() string {
	name := fmt.Sprintf("page %d of %s", q.pages+1, q.Origin())
	if q.Times != nil {
		name += fmt.Sprintf(" from %s to %s", ISO(q.From), ISO(q.To))
	}
	return name
}

// fetch gets the next page, through outages and rate limits.
func (q *query) fetch(ctx context.Context) (page Page, err error) {
	pauses, failures := retry.NewBackoff(), 0
	pauses.InitialInterval, pauses.MaxInterval = 250*time.Millisecond, time.Minute
	var notBefore time.Time
	for {
		err = q.out.Retry(ctx, func() (err error) {
			if err := retry.Sleep(ctx, time.Until(notBefore)); err != nil {
				return err
			}
			page, err = q.pager(ctx)
			notBefore = time.Now().Add(retry.After(err)) // even beyond the time at which a batch would give up
			return q.classify(err, page.Failure, &failures)
		})
		if !hasClass(err, httpclient.RateLimit) {
			return page, err
		}
		wait := max(retry.After(err), pauses.NextBackOff())
		q.setup.CountRetry()
		q.setup.Log.Warn("waiting for a rate limit", "wait", wait.Round(time.Millisecond).String(), "reason", err.Error())
		if err := retry.Sleep(ctx, wait); err != nil {
			return page, err
		}
	}
}

func hasClass(err error, class httpclient.Class) bool {
	refusal, ok := errors.AsType[*httpclient.StatusError](err)
	return ok && refusal.Class == class
}

// classify marks as permanent the errors that sending the same request again is no answer to.
func (q *query) classify(err, pageFailure error, failures *int) error {
	_, isTooLarge := errors.AsType[tooLarge](errors.Join(err, pageFailure))
	isTooLarge = isTooLarge || hasClass(err, httpclient.TooLarge)
	switch length := q.To.Sub(q.From); {
	case isTooLarge && length >= 2*shortestWindow:
		q.window, q.windowsRead = (length / 2).Truncate(shortestWindow), 0
		return retry.Permanent(errRestart)
	case err == nil:
		return nil
	case hasClass(err, httpclient.RateLimit): // which is waited out, however long that takes
		return retry.Permanent(err)
	case isTooLarge && q.Times != nil: // even the shortest fails, so it is an outage
		q.window = q.Times.Window
	case retry.IsMisconfigured(err) && q.pages > 0 && q.mayRestart(): // a cursor may have expired
		q.restartedAt = time.Now()
		return retry.Permanent(errRestart)
	}
	*failures++
	if q.limitsRetries && *failures > q.Retries {
		return retry.Permanent(fmt.Errorf("gave up after %d retries: %w", q.Retries, err))
	}
	return err
}

func (q *query) mayRestart() bool {
	if q.Times == nil && len(q.Fields.Keys) == 0 { // nothing drops repeats, so a restart is no progress
		return q.out.Streams() && time.Since(q.restartedAt) > time.Minute
	}
	return q.restartedAt.IsZero() || q.out.Streams() && time.Since(q.restartedAt) > time.Minute
}

func (q *query) send(records [][]byte, damaged bool) error {
	var messages []event.Message
	clock := timefmt.Context{Zone: q.out.Execution().Current.Location(), Now: q.setup.Now}
	for _, data := range records {
		m := event.Message{Payload: data}
		if q.record.Reset(&m) != nil { // the codec reports it
			q.record.ResetText(&m)
		}
		at, err := q.Fields.timeOf(q.record, clock)
		if err != nil && !q.warnedOfTime {
			q.warnedOfTime = true
			q.setup.Log.Warn("a record has no readable time, and is sent without one", "error", err)
		}
		var id event.ID
		switch {
		case q.Times == nil && len(q.Fields.Keys) == 0:
		case q.Times == nil || at.IsZero(): // it may go and come back, so it has no id
			if _, nth := q.admit(&q.sent.Untimed, 0); nth == 0 {
				continue
			}
		case !q.meets(at):
			continue
		default:
			key, nth := q.admit(&q.sent.Timed, at.UnixMilli())
			if nth == 0 {
				continue
			}
			id = q.idOf(key, nth)
			q.warnIfLate(at)
		}
		messages = append(messages, event.Message{Payload: data, EventTime: at, ID: id})
	}
	isSorted := q.Times != nil && q.Times.Ascending && !q.unsorted && q.latest.After(q.earliest)
	moved := isSorted && !damaged && q.latest.Before(q.To) && q.hasRead(q.latest)
	if len(messages) == 0 && !moved {
		return nil
	}
	if err := q.out.Send(messages...); err != nil {
		return err
	}
	return q.commit()
}

// idOf gives none to a record that came so far out of order that it cannot be told from an equal one.
func (q *query) idOf(admitted Key, nth int) event.ID {
	if admitted.Cursor < q.sent.From.UnixMilli() {
		return event.ID{}
	}
	return admitted.EventID(q.originID, nth)
}

// warnIfLate reports the only sign there is of records that appear after the overlap has passed them.
func (q *query) warnIfLate(at time.Time) {
	if delay := q.readThrough.Sub(at); delay > q.overlap/2 {
		q.out.WarnOfLoss("a record appeared only just within OVERLAP, so others may be missed; raise it",
			fmt.Errorf("it was more than %s late, and OVERLAP is %s", delay.Round(time.Millisecond), q.overlap))
	}
}

// meets notes a record's time, and reports whether that is one to read.
func (q *query) meets(at time.Time) bool {
	if q.latest.IsZero() {
		q.earliest = at
	}
	q.unsorted, q.latest = q.unsorted || at.Before(q.latest), at
	if !q.warned && q.floor.Sub(at) > q.Times.Precision+time.Second {
		q.warned = true
		q.out.WarnOfLoss("records from before the window are left out; the service does not select by their time field",
			fmt.Errorf("one is of %s, and the window begins at %s", ISO(at), ISO(q.From)))
	}
	return !at.Before(q.floor) && (q.end.IsZero() || at.Before(q.end))
}

// admit returns the current record's key, and what [DedupeSet.Admit] says of it.
func (q *query) admit(delivered *DedupeSet, cursor int64) (key Key, nth int) {
	identity, unique := q.Fields.identity(q.record)
	key = KeyOf(cursor, identity)
	if unique {
		nth = delivered.AdmitOnce(key)
	} else {
		nth = delivered.Admit(key)
	}
	if nth > 0 {
		q.restartedAt = time.Time{}
	}
	return key, nth
}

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
	// Records are JSON objects, unless the plan says that they are undecoded.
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
