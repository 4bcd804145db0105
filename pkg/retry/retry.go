// Package retry repeats calls to a server, with backoff.
package retry

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// Policy says how long to go on.
type Policy struct {
	// GiveUpAfter is how long failures may last; 0 is without end.
	GiveUpAfter time.Duration
	// TrustsSettings keeps a limited policy from giving up at once on a [Misconfigured] error.
	TrustsSettings bool
	// Warn hears of each failure that is tried again.
	Warn func(error)
	// Progress, if set, is a count of work done. When a failed call has raised it, the time starts anew.
	Progress func() int
}

// NewBackoff returns pauses that double from 20 ms to 5 s.
func NewBackoff() *backoff.ExponentialBackOff {
	return &backoff.ExponentialBackOff{InitialInterval: 20 * time.Millisecond, MaxInterval: 5 * time.Second, Multiplier: 2, RandomizationFactor: 0.2}
}

// Do calls until that succeeds, the error is [Permanent], ctx ends or the policy gives up.
func (p Policy) Do(ctx context.Context, call func() error) error {
	pauses, since, done := NewBackoff(), time.Now(), p.progress()
	for {
		err := call()
		if err == nil || IsPermanent(err) {
			return err
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if now := p.progress(); now != done {
			pauses.Reset()
			since, done, p.TrustsSettings = time.Now(), now, true
		}
		pause := max(pauses.NextBackOff(), After(err))
		if p.GiveUpAfter > 0 {
			left := p.GiveUpAfter - time.Since(since)
			if IsMisconfigured(err) && !p.TrustsSettings {
				return err
			} else if left <= 0 {
				return fmt.Errorf("gave up after %s: %w", p.GiveUpAfter, err)
			}
			pause = min(pause, left)
		}
		if p.Warn != nil {
			p.Warn(err)
		}
		if err := Sleep(ctx, pause); err != nil {
			return err
		}
	}
}

func (p Policy) progress() int {
	if p.Progress == nil {
		return 0
	}
	return p.Progress()
}

// After returns the wait that a server has asked for, if the error has a method RetryAfter, and otherwise 0.
func After(err error) time.Duration {
	var delayed interface{ RetryAfter() time.Duration }
	if errors.As(err, &delayed) {
		return delayed.RetryAfter()
	}
	return 0
}

// Sleep waits, unless ctx ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}

type (
	permanent     struct{ error }
	misconfigured struct{ error }
)

func (e permanent) Unwrap() error     { return e.error }
func (e misconfigured) Unwrap() error { return e.error }

// Permanent marks an error that is never tried again.
func Permanent(err error) error {
	return permanent{err}
}

// IsPermanent reports whether err is so marked.
func IsPermanent(err error) bool {
	_, is := errors.AsType[permanent](err)
	return is
}

// Misconfigured marks an error that wrong settings would cause: credentials, a name, a certificate.
// After the same settings have worked, it is an outage like any other.
func Misconfigured(err error) error {
	return misconfigured{err}
}

// IsMisconfigured reports whether err is so marked.
func IsMisconfigured(err error) bool {
	_, is := errors.AsType[misconfigured](err)
	return is
}
