package script

import (
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/event"
)

// Most runs are short and small, and cost less than the way to a worker does. So a run is first tried in the
// node, within these bounds, and starts again in a worker if it outgrows them.
const (
	TrialTime       = 10 * time.Millisecond
	TrialInputBytes = 8 << 10
	TrialValueBytes = 256 << 10
)

// Pace spares a program whose runs are long the trials that it would fail.
type Pace struct {
	isSlow atomic.Bool
}

// IsSlow reports whether the last run in a worker took longer than a trial may.
func (p *Pace) IsSlow() bool {
	return p.isSlow.Load()
}

// Size returns about as many bytes as a value's JSON has. It stops counting once it is past the limit.
func Size(v *event.Value, limit int) int {
	size := 1
	if v.IsScalar() {
		return size + len(v.Text())
	}
	for key, field := range v.Members() {
		size += len(key) + Size(field, limit-size)
		if size > limit {
			break
		}
	}
	return size
}

// IsUTF8 reports whether all of a value's keys and strings are. Its JSON no longer tells.
func IsUTF8(v *event.Value) bool {
	for key, field := range v.Members() {
		if !utf8.ValidString(key) || !IsUTF8(field) {
			return false
		}
	}
	return v.Kind() != event.String || utf8.ValidString(v.Text())
}
