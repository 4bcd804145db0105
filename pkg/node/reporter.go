package node

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/numastash/numastash/pkg/config"
)

// reporter tells of one node's work: in metrics, and in a log that a flood of failures cannot fill.
type reporter struct {
	id         string
	counters   Counters
	countRetry func()
	failed     func(reason string) // may be nil
	tracer     Tracer
	log        *slog.Logger
	variables  *config.Variables

	mu       sync.Mutex
	failures int
	reasons  []string
	loggedAt time.Time
}

const maxReasonBytes = 1000

func (s *Setup) newReporter(d *Definition, id string) *reporter {
	r := &reporter{
		id: id, counters: s.startCounters(d, id), countRetry: s.CountRetry,
		tracer: s.Tracer, log: s.Log.With("node", id), variables: s.host.Variables,
	}
	if s.host.Failures != nil {
		r.failed = s.host.Failures(s.host.Vertex, id)
	}
	return r
}

// reason formats an error for others to read: without secrets, and short.
func (r *reporter) reason(err error) string {
	text := r.variables.Redact(err.Error())
	if len(text) > maxReasonBytes {
		text = strings.ToValidUTF8(text[:maxReasonBytes], "") + "…"
	}
	return text
}

// The log gets the first few different reasons, and then a line now and then.
const (
	firstReasons = 3
	logInterval  = 10 * time.Second
)

func (r *reporter) warn(what string, err error) {
	if r.failed != nil {
		r.failed(strings.Clone(r.reason(err)))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.failures++
	isDue := time.Since(r.loggedAt) >= logInterval
	if !isDue && len(r.reasons) >= firstReasons {
		return
	}
	reason := r.reason(err)
	isNew := !slices.Contains(r.reasons, reason)
	if isNew && len(r.reasons) < firstReasons {
		r.reasons = append(r.reasons, strings.Clone(reason))
	} else if !isDue {
		return
	}
	r.loggedAt = time.Now()
	attributes := []slog.Attr{slog.String("reason", reason), slog.Int("so_far", r.failures)}
	if p, ok := errors.AsType[*panicked](err); ok {
		attributes = append(attributes, slog.String("stack", p.stack))
	}
	r.log.LogAttrs(context.Background(), slog.LevelWarn, what, attributes...)
}

// WarnOfLoss logs and counts a sign that events may be gone. For a source, a loss that is certain takes [Output.Fail].
func (r *reporter) WarnOfLoss(what string, reason error) {
	r.counters.add(Tally{LossWarnings: 1})
	r.warn(what, reason)
}
