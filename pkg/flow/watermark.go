package flow

import (
	"log/slog"
	"time"

	"github.com/numastash/numastash/pkg/window"
)

// Timing is how a source that feeds a reducer makes its watermark.
type Timing struct {
	// Streams marks a source whose end cannot be waited for, and ReadsOnce one that cannot give its input again.
	Streams, ReadsOnce bool
	// Transformer, if there is one, has the last word on event times.
	Transformer *Stage
	MaxDelay    time.Duration
	// After a stream's partition was quiet for IdleAfter, its watermark moves by IdleIncrement every IdleStep.
	// If the source has none after IdleStart, it starts at the present. Zero turns either off.
	IdleAfter, IdleStep, IdleIncrement, IdleStart time.Duration
	Log                                           *slog.Logger
}

// partitioned is a [Source] whose batches say which partition they are from.
type partitioned interface {
	Partitions() (active []int32, total int32)
}

// timedSource is a source that feeds a reducer. Its watermark is the least of its partitions'.
type timedSource struct {
	*Stage
	timedBy     *Stage
	began       time.Time
	watermark   window.Mark
	byPartition map[int32]window.Mark
	err         error
}

func (s *timedSource) activePartitions() []int32 {
	if source, ok := s.Source.(partitioned); ok {
		active, _ := source.Partitions()
		return active
	}
	return []int32{0}
}

// advance moves the watermark as a round says.
func (s *timedSource) advance(r *round) {
	switch {
	case r.isLast:
		s.watermark = window.End
		return
	case !r.idleAt.IsZero():
		s.raise(r.partition, s.idleMark(r))
	case r.oldest != window.End:
		s.raise(r.partition, r.oldest.Add(-s.Timing.MaxDelay))
	}
	least := window.End
	for _, partition := range r.active {
		least = min(least, s.markOf(partition))
	}
	if least != window.End {
		s.watermark = least
	}
}

func (s *timedSource) markOf(partition int32) window.Mark {
	if mark, known := s.byPartition[partition]; known {
		return max(mark, s.watermark)
	}
	return s.watermark
}

func (s *timedSource) raise(partition int32, to window.Mark) {
	if to > s.markOf(partition) {
		s.byPartition[partition] = to
	}
}

// idleMark lets a partition that has never had an event start from the slowest of the others.
func (s *timedSource) idleMark(r *round) window.Mark {
	from, now := s.markOf(r.partition), window.MarkOf(r.idleAt)
	if from == window.Unknown {
		for _, mark := range s.byPartition {
			if from == window.Unknown || mark < from {
				from = mark
			}
		}
	}
	switch {
	case from != window.Unknown:
		return min(from.Add(s.Timing.IdleIncrement), now)
	case s.Timing.IdleStart > 0 && r.idleAt.Sub(s.began) >= s.Timing.IdleStart:
		return now
	default:
		return window.Unknown
	}
}

// silences finds a stream's idle partitions. Its clock runs only while the source is being
// read, because in a stalled pipeline even a partition with a backlog gives nothing.
type silences struct {
	*Stage
	clock     time.Duration
	idleFrom  map[int32]time.Duration
	hasWarned bool
}

const warnOfSilenceAfter = 30 * time.Second

func (s *silences) heardFrom(partition int32) {
	s.idleFrom[partition] = s.clock + s.Timing.IdleAfter
}

// isDue reports whether it is time to move a partition's watermark without an event.
func (s *silences) isDue(partition int32) bool {
	if _, known := s.idleFrom[partition]; !known {
		s.heardFrom(partition)
	}
	if s.Timing.IdleAfter == 0 || s.clock < s.idleFrom[partition] {
		return false
	}
	s.idleFrom[partition] = s.clock + max(s.Timing.IdleStep, s.ReadTimeout)
	return true
}

// warnOfSilent tells once of a partition that keeps open the windows of the others' events.
func (s *silences) warnOfSilent(active []int32) {
	for _, partition := range active {
		if from, known := s.idleFrom[partition]; known && !s.hasWarned && s.clock >= from+warnOfSilenceAfter && s.Timing.IdleAfter == 0 {
			s.Timing.Log.Warn("no window closes while a partition is silent, as on a cluster: set watermark.idleSource", "partition", partition)
			s.hasWarned = true
		}
	}
}
