package timefmt

import (
	"hash/maphash"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// recentTimes is a layout's parser that knows the texts it has lately read. A busy log has many lines
// in each second, though not always in order. Each text has one slot, so a look-up needs no lock.
type recentTimes struct {
	layout *Layout
	seed   maphash.Seed
	slots  [1024]atomic.Pointer[recentTime]
}

type recentTime struct {
	text   string
	zone   *time.Location
	locale *Locale
	time   time.Time
}

// A text may be padded with any number of spaces.
const maxRecentBytes = 64

// repeats reports whether a layout's texts are likely to come again, and mean the same whenever they do.
func (l *Layout) repeats() bool {
	return l.hasYear && !slices.ContainsFunc(l.tokens, func(t token) bool { return t.letter == 'S' || t.isYear() && t.count == 2 })
}

func (r *recentTimes) parse(text string, context Context) (time.Time, error) {
	slot := &r.slots[maphash.String(r.seed, text)%uint64(len(r.slots))]
	if known := slot.Load(); known != nil && known.text == text && known.zone == context.Zone && known.locale == context.Locale {
		return known.time, nil
	}
	t, err := r.layout.parse(text, context)
	if err == nil && len(text) <= maxRecentBytes {
		slot.Store(&recentTime{strings.Clone(text), context.Zone, context.Locale, t})
	}
	return t, err
}
