package node

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/metrics"
)

// reporter tells of one node's work: in metrics, and in a log that a flood of failures cannot fill.
type reporter struct {
	id        string
	counters  *metrics.Counters
	log       *slog.Logger
	variables *config.Variables
	sometimes rate.Sometimes
	failures  atomic.Int64
}

const maxReasonBytes = 1000

func (s *Setup) newReporter(d *Definition, id string) *reporter {
	return &reporter{
		id:        id,
		counters:  s.host.Metrics.Counters(s.host.Vertex, d.Name, id),
		log:       s.Log.With("node", id),
		variables: s.host.Variables,
		sometimes: rate.Sometimes{First: 3, Interval: 10 * time.Second},
	}
}

// reason spells an error for others to read: without secrets, and short.
func (r *reporter) reason(err error) string {
	text := r.variables.Redact(err.Error())
	if len(text) > maxReasonBytes {
		text = strings.ToValidUTF8(text[:maxReasonBytes], "") + "…"
	}
	return text
}

func (r *reporter) warn(what string, err error) {
	count := r.failures.Add(1)
	r.sometimes.Do(func() {
		attributes := []slog.Attr{slog.String("reason", r.reason(err)), slog.Int64("so_far", count)}
		if p, ok := err.(*panicked); ok { //nolint:errorlint // it is never wrapped
			attributes = append(attributes, slog.String("stack", p.stack))
		}
		r.log.LogAttrs(context.Background(), slog.LevelWarn, what, attributes...)
	})
}

type panicked struct {
	value, stack string
}

func (p *panicked) Error() string {
	return "panic: " + p.value
}

// catchPanic, deferred, turns a node's panic into an error. The SDK would stop the process,
// and Numaflow would then send the same message again without end.
func catchPanic(err *error) {
	if value := recover(); value != nil {
		*err = &panicked{value: fmt.Sprint(value), stack: string(debug.Stack())}
	}
}
