package window

import (
	"context"
	"fmt"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/state"
)

// Restore opens again the windows that an earlier run left in a store. With record, the set logs
// its own events there too. Events that failed in those windows are emitted again.
func (s *Set) Restore(ctx context.Context, store state.Store, record bool, emit node.Emit) error {
	unlock, err := state.Lock(ctx, store, "windows")
	if err != nil {
		return fmt.Errorf("the window log %s: %w", store.Address("windows"), err)
	}
	s.log = &eventLog{store: store, unlock: unlock, recording: record, isBehind: true}
	p, err := s.log.load(ctx, s.shape)
	switch {
	case err != nil:
		return err
	case p.Watermark == End: // it was killed before it had cleared the log
		p.Watermark, p.Closed, s.log.doneBefore = Unknown, Unknown, s.log.current.number
	case p.Shape != s.shape.String() && len(s.log.full) > 0:
		return fmt.Errorf("%s holds open %s, but the vertex now has %s: close them with the earlier groupBy and --once, or delete that folder",
			store.Address("windows"), p.Shape, s.shape)
	}
	s.watermark, s.closed = p.Watermark, p.Closed
	isOpen, err := s.findOpenSessions(ctx)
	if err != nil {
		return err
	}
	if err := s.log.replay(ctx, func(m *event.Message, isDone bool) error {
		s.SkipRepeats()
		if s.recent.IsRepeat(m.ID) || isDone || !isOpen(m) {
			return nil
		}
		return s.assign(ctx, m, emit)
	}); err != nil {
		return err
	}
	return s.Save(ctx)
}

// Record has a restored set log its events from now on.
func (s *Set) Record() {
	s.log.recording = true
}

// findOpenSessions replays the log without the reducer, since only its later events show whether a session had closed.
func (s *Set) findOpenSessions(ctx context.Context) (isOpen func(*event.Message) bool, err error) {
	if s.shape.Timeout == 0 { // assign skips the closed ones
		return func(*event.Message) bool { return true }, nil
	}
	trial := NewSet(s.shape, idle{})
	if err := s.log.replay(ctx, func(m *event.Message, isDone bool) error {
		if isDone {
			return nil
		}
		return trial.assign(ctx, m, nil)
	}); err != nil {
		return nil, err
	}
	return func(m *event.Message) bool {
		at := MarkOf(m.EventTime)
		first, after := overlapping(trial.byKeys[node.JoinKeys(s.keysOf(m))], at, at+1)
		return first < after
	}, trial.closeThrough(ctx, s.closed, nil)
}

// Unsaved returns how many bytes of events wait for [Set.Save].
func (s *Set) Unsaved() int {
	if s.log == nil {
		return 0
	}
	return len(s.log.body) - s.log.saved
}

// Save makes the added events durable, and forgets those of the closed windows, whose outputs must be stored by now.
// A set that does not record leaves an earlier run's log as it is.
func (s *Set) Save(ctx context.Context) error {
	l := s.log
	if l == nil || !l.recording {
		return nil
	}
	if err := l.saveEvents(ctx); err != nil || !l.needsProgress(s.watermark) {
		return err
	}
	oldestOpen := End
	for _, p := range s.byEnd {
		oldestOpen = min(oldestOpen, p.start)
	}
	return l.saveProgress(ctx, s.progress(), func(old segment) bool {
		return old.newest < oldestOpen && time.Since(old.written) >= keepSegmentsFor
	})
}

func (s *Set) progress() progress {
	return progress{Shape: s.shape.String(), Watermark: s.watermark, Closed: s.closed}
}

// Clear deletes the log if the input has ended, so that the next run starts without a watermark.
func (s *Set) Clear(ctx context.Context) error {
	if s.log == nil || s.watermark != End {
		return nil
	}
	if err := s.log.saveProgress(ctx, s.progress(), func(segment) bool { return true }); err != nil {
		return err
	}
	return s.log.delete(ctx, progressName)
}

// Close leaves the log to other processes.
func (s *Set) Close() {
	if s.log != nil {
		s.log.unlock()
	}
}

// idle is a reducer that does nothing.
type idle struct{}

func (idle) Open(node.Window) node.OpenWindow                                  { return idle{} }
func (idle) Add(context.Context, node.Window, *event.Message, node.Emit) error { return nil }
func (idle) Merge(context.Context, node.OpenWindow, node.Emit) error           { return nil }
func (idle) Close(context.Context, node.Emit) error                            { return nil }
func (idle) Discard()                                                          {}
