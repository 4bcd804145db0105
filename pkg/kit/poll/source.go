package poll

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/lang/timefmt"
	"github.com/numastash/numastash/pkg/node"
)

// Plan is all that is particular to one source.
type Plan struct {
	// Origin is that of [node.Resumable]. It holds no secret.
	Origin string
	// Open starts a query. It sends nothing yet.
	Open     func(Window) Pager
	Fields   Fields
	Schedule Schedule
	// Times is nil for a service that is asked for all it has. Its repeats are dropped only if there are Keys.
	Times *Times
	// Retries is how often one request is tried again, if the option RETRIES is given.
	Retries int
	// Undecoded says that a record is the bytes of a whole reply, which CHARSET is for.
	Undecoded bool
}

// Times says how time is cut into windows. The first four fields are the options of the same names.
type Times struct {
	Start, End      timefmt.Moment
	Overlap, Window time.Duration
	// Precision is how far a request's times may be rounded.
	Precision time.Duration
	// Ascending says that pages come oldest first, so that the position can move within a window.
	Ascending bool
}

// span returns the start, and the end or the zero time.
func (t *Times) span(execution node.Execution) (start, end time.Time, err error) {
	start, startErr := t.Start.At(execution.First)
	end, endErr := t.End.At(execution.Current)
	if !t.Start.IsSet() {
		start = execution.First
	}
	if err = errors.Join(config.Wrong("START", startErr), config.Wrong("END", endErr)); err == nil && t.End.IsSet() && !end.After(start) {
		err = config.Wrongf("END", "must be after START, which is %s", ISO(start))
	}
	return start, end, err
}

// position is what a checkpoint holds.
type position struct {
	// Start is the earliest time that was ever asked for.
	Start time.Time `json:"start,omitzero"`
	// From is where the overlap begins. Nothing before it is read again.
	From time.Time `json:"from,omitzero"`
	// Timed is what was delivered since From, and Untimed what was delivered of the last poll without a time.
	Timed   DedupeSet `json:"timed"`
	Untimed DedupeSet `json:"untimed"`
}

func (p *position) moveTo(from time.Time) {
	if from.After(p.From) {
		p.From = from
		p.Timed.Forget(from.UnixMilli())
	}
}

type source struct {
	Plan
	setup *node.Setup
	acked position
	// limitsRetries and choseMode say that RETRIES and MODE are given.
	limitsRetries, choseMode bool
	hasEnd                   bool
}

// New returns a source that is [node.Resumable] and a [node.Connector].
func New(plan Plan, setup *node.Setup) (node.Source, error) {
	errs := config.Checks{RefuseShards(setup)}
	errs.WrongIf(setup.Given("CHARSET") && !plan.Undecoded, "CHARSET", "is not used: a reply names its own")
	errs.WrongIf(!plan.Schedule.IsSet(), "INTERVAL", "must be more than zero")
	if t := plan.Times; t != nil {
		setup.Traits.Bounded = t.End.IsSet()
		errs.WrongIf(t.Window < shortestWindow, "WINDOW", "must be at least %s", shortestWindow)
		// Otherwise it depends on the execution time, which a checkpoint may hold.
		_, _, now := t.span(node.ExecutionAt(setup.Now()))
		if _, _, earlier := t.span(node.ExecutionAt(setup.Now().AddDate(-10, 0, 0))); earlier != nil {
			errs = append(errs, now)
		}
	}
	return &source{Plan: plan, setup: setup, limitsRetries: setup.Given("RETRIES"), choseMode: setup.Given("MODE"), hasEnd: setup.Traits.Bounded}, errors.Join(errs...)
}

// RefuseShards refuses SHARDS above 1.
func RefuseShards(setup *node.Setup) error {
	if shards, _ := strconv.Atoi(strings.Trim(setup.Variables().Get(setup.Name("SHARDS")), "\"' \t\r\n")); shards > 1 {
		return config.Wrongf("SHARDS", "one query cannot be split among replicas; give each part a vertex of its own")
	}
	return nil
}

// Unused refuses each of the options that is given.
func Unused(setup *node.Setup, reason string, options ...string) error {
	var errs config.Checks
	for _, option := range options {
		errs.WrongIf(setup.Given(option), option, "is not used %s", reason)
	}
	return errors.Join(errs...)
}

// RefuseEarlierStart refuses a given START whose time lies before that at which the checkpoint began.
func RefuseEarlierStart(option timefmt.Moment, start, began time.Time) error {
	if option.IsSet() && start.Before(began) {
		return fmt.Errorf("START is before %s, where the checkpoint began; to start again from there, give STATE_RESET a new value", ISO(began))
	}
	return nil
}

// Digest stands for a text that an origin must not show.
func Digest(text string) string {
	return fmt.Sprintf("#%08x", KeyOf(0, []byte(text)).Hash>>32)
}

func (s *source) Origin() string {
	return s.Plan.Origin
}

func (s *source) Restore(stored json.RawMessage) error {
	return json.Unmarshal(stored, &s.acked)
}

func (s *source) Position() (json.RawMessage, error) {
	return json.Marshal(s.acked)
}

func (s *source) Connect(ctx context.Context) error {
	now := s.setup.Now()
	page, err := s.Open(Window{now.Add(-time.Minute), now})(ctx)
	return errors.Join(err, page.Failure)
}

func (s *source) Read(ctx context.Context, out *node.Output) error {
	r, err := s.newReader(out)
	if err != nil {
		return err
	}
	// Records from before the end may be indexed until an overlap after it. The clock may be a fixed one.
	complete := time.Now().Add(r.end.Add(r.overlap).Sub(s.setup.Now()))
	once := !out.Streams() && (s.choseMode || !s.hasEnd)
	if s.hasEnd && !once && time.Until(complete) > 0 {
		s.setup.Log.Info("polling until END and OVERLAP have passed; MODE=batch reads only what is there now", "until", ISO(r.end.Add(r.overlap)))
	}
	for waits := out.Streams() && s.Schedule.IsCron(); ; waits = true {
		if waits {
			if err := s.wait(ctx, complete); err != nil {
				return err
			}
		}
		isLast := once || s.hasEnd && time.Until(complete) <= 0
		if err := r.poll(ctx, isLast); err != nil || isLast {
			return err
		}
	}
}

// wait keeps to the schedule, but not beyond the time when a bounded source is complete.
func (s *source) wait(ctx context.Context, complete time.Time) error {
	if !s.hasEnd {
		return s.Schedule.Wait(ctx)
	}
	limited, cancel := context.WithDeadline(ctx, complete)
	defer cancel()
	_ = s.Schedule.Wait(limited) // only the end of ctx is an error
	return ctx.Err()
}
