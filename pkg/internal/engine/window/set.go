// Package window plays Numaflow's part in front of a reducer: it puts events into windows, finds the
// late and the repeated ones, closes windows as the watermark passes them, and keeps the log that outlives a kill.
package window

import (
	"cmp"
	"container/heap"
	"context"
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// Mark is a watermark or an event time, in milliseconds since 1970 as Numaflow has them.
type Mark int64

// The watermarks before any event and after the last. A duration can be added to either.
const (
	Unknown Mark = math.MinInt64 / 2
	End     Mark = math.MaxInt64 / 2
)

// MarkOf returns a time as a mark.
func MarkOf(t time.Time) Mark {
	return Mark(t.UnixMilli())
}

// Add returns the mark that is d later.
func (m Mark) Add(d time.Duration) Mark {
	return m + Mark(d.Milliseconds())
}

// Time is the reverse of [MarkOf].
func (m Mark) Time() time.Time {
	return time.UnixMilli(int64(m)).UTC()
}

// Shape is a vertex's groupBy. Sessions have a Timeout; a fixed window is one that slides by its length.
// Each is a millisecond or more.
type Shape struct {
	Length, Slide, Timeout time.Duration
	Keyed                  bool
	Lateness               time.Duration
}

// String says all that decides which events share a window.
func (s Shape) String() string {
	if s.Timeout > 0 {
		return fmt.Sprintf("sessions with timeout %s, keyed: %t", s.Timeout, s.Keyed)
	}
	return fmt.Sprintf("windows of %s every %s, keyed: %t", s.Length, s.Slide, s.Keyed)
}

// Reducer is a [node.Reduction], or something that acts as one.
type Reducer interface {
	Open(node.Window) node.OpenWindow
}

// Set is a vertex's open windows. One goroutine at a time may use it.
type Set struct {
	shape   Shape
	reducer Reducer
	unkeyed []string

	byKeys map[string][]*pane // each in the order of time
	byEnd  queue

	watermark Mark
	closed    Mark // no window that ends by then is open
	log       *eventLog
	recent    *event.RecentIDs // nil where no event can come twice
}

// pane is one window of one set of keys.
type pane struct {
	node.OpenWindow
	span       node.Window
	start, end Mark
	keys       string
	position   int // in byEnd
}

// NewSet returns a set without open windows.
func NewSet(shape Shape, reducer Reducer) *Set {
	return &Set{shape: shape, reducer: reducer, unkeyed: []string{node.Unkeyed}, byKeys: map[string][]*pane{}, watermark: Unknown, closed: Unknown}
}

// SkipRepeats has the set leave out an event whose id it has had.
func (s *Set) SkipRepeats() {
	s.recent = cmp.Or(s.recent, &event.RecentIDs{})
}

// Len returns the number of open windows.
func (s *Set) Len() int {
	return len(s.byEnd)
}

// Watermark returns the time before which events are late.
func (s *Set) Watermark() Mark {
	return s.watermark
}

// OutputWatermark returns a time that no further output will be older than.
func (s *Set) OutputWatermark() Mark {
	if s.Len() == 0 {
		return s.watermark
	}
	return min(s.watermark, s.byEnd[0].end-1)
}

// Add puts an event into its windows. As on a cluster, one that is older than the watermark is late
// and goes into none, even if allowedLateness keeps its window open.
func (s *Set) Add(ctx context.Context, m *event.Message, emit node.Emit) (late bool, err error) {
	if s.recent != nil && s.recent.IsRepeat(m.ID) {
		return false, nil
	}
	if MarkOf(m.EventTime) < s.watermark {
		return true, nil
	}
	s.log.append(m)
	return false, s.assign(ctx, m, emit)
}

func (s *Set) keysOf(m *event.Message) []string {
	if s.shape.Keyed {
		return m.Keys
	}
	return s.unkeyed
}

func (s *Set) assign(ctx context.Context, m *event.Message, emit node.Emit) error {
	keys, at := s.keysOf(m), MarkOf(m.EventTime)
	if s.shape.Timeout > 0 {
		return s.assignToSession(ctx, keys, at, m, emit)
	}
	joined, length, slide := node.JoinKeys(keys), Mark(0).Add(s.shape.Length), Mark(0).Add(s.shape.Slide)
	latest := at - (at%slide+slide)%slide // also before 1970
	for start := latest; start+length > max(at, s.closed); start -= slide {
		panes := s.byKeys[joined]
		i, found := slices.BinarySearchFunc(panes, start, func(p *pane, start Mark) int { return cmp.Compare(p.start, start) })
		var p *pane
		if found {
			p = panes[i]
		} else {
			p = s.open(keys, i, start, start+length)
		}
		if err := p.Add(ctx, p.span, m, emit); err != nil {
			return err
		}
	}
	return nil
}

// overlapping returns the range of the sessions that share time with a span.
func overlapping(sessions []*pane, start, end Mark) (first, after int) {
	first = sort.Search(len(sessions), func(i int) bool { return sessions[i].end > start })
	for after = first; after < len(sessions) && sessions[after].start < end; {
		after++
	}
	return first, after
}

func (s *Set) assignToSession(ctx context.Context, keys []string, at Mark, m *event.Message, emit node.Emit) error {
	end := at.Add(s.shape.Timeout)
	sessions := s.byKeys[node.JoinKeys(keys)]
	first, after := overlapping(sessions, at, end)
	if first == after {
		p := s.open(keys, first, at, end)
		return p.Add(ctx, p.span, m, emit)
	}
	p := sessions[first]
	start, end := min(at, p.start), max(end, sessions[after-1].end)
	for _, other := range sessions[first+1 : after] {
		heap.Remove(&s.byEnd, other.position)
		if err := p.Merge(ctx, other.OpenWindow, emit); err != nil {
			return err
		}
	}
	if start != p.start || end != p.end {
		s.byKeys[p.keys] = slices.Delete(sessions, first+1, after)
		p.start, p.end, p.span.Start, p.span.End = start, end, start.Time(), end.Time()
		heap.Fix(&s.byEnd, p.position)
	}
	return p.Add(ctx, p.span, m, emit)
}

// open inserts a pane at a place among those of its keys, if the memory budget allows it.
func (s *Set) open(keys []string, place int, start, end Mark) *pane {
	own := make([]string, len(keys))
	for i, key := range keys {
		own[i] = strings.Clone(key) // or it would keep its event's batch alive
	}
	p := &pane{span: node.Window{Start: start.Time(), End: end.Time(), Keys: own}, start: start, end: end, keys: node.JoinKeys(own)}
	p.OpenWindow = s.reducer.Open(p.span)
	if !node.IsVacant(p.OpenWindow) {
		heap.Push(&s.byEnd, p)
		s.byKeys[p.keys] = slices.Insert(s.byKeys[p.keys], place, p)
	}
	return p
}

// Advance moves the watermark on, and closes the windows that it has passed: by their end, then their keys.
func (s *Set) Advance(ctx context.Context, watermark Mark, emit node.Emit) error {
	s.watermark = max(s.watermark, watermark)
	return s.closeThrough(ctx, s.watermark.Add(-s.shape.Lateness), emit)
}

func (s *Set) closeThrough(ctx context.Context, end Mark, emit node.Emit) error {
	for s.closed = max(s.closed, end); s.Len() > 0 && s.byEnd[0].end <= s.closed; {
		p := heap.Pop(&s.byEnd).(*pane)
		if panes := s.byKeys[p.keys]; len(panes) == 1 {
			delete(s.byKeys, p.keys)
		} else {
			panes[0], s.byKeys[p.keys] = nil, panes[1:]
		}
		if err := s.log.beforeClose(ctx); err != nil {
			return err
		}
		if err := p.Close(ctx, emit); err != nil {
			return err
		}
	}
	return nil
}

// queue is a heap, with the pane that closes next on top.
type queue []*pane

func (q *queue) Len() int { return len(*q) }

func (q *queue) Less(i, j int) bool {
	a, b := (*q)[i], (*q)[j]
	return a.end < b.end || a.end == b.end && a.keys < b.keys
}

func (q *queue) Swap(i, j int) {
	panes := *q
	panes[i], panes[j] = panes[j], panes[i]
	panes[i].position, panes[j].position = i, j
}

func (q *queue) Push(item any) {
	p := item.(*pane)
	p.position, *q = len(*q), append(*q, p)
}

func (q *queue) Pop() any {
	last := len(*q) - 1
	p := (*q)[last]
	(*q)[last], *q = nil, (*q)[:last]
	return p
}
