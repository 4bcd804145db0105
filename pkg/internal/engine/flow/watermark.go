package flow

import (
	"log/slog"
	"time"

	"github.com/numastash/numastash/pkg/internal/engine/window"
)

// Timing is how a source that feeds a reducer makes its watermark.
type Timing struct {
	// Unbounded marks a source whose end cannot be waited for, and ReadsOnce one that cannot give its input again.
	Unbounded, ReadsOnce bool
	Partitioned          bool
	// Transformer, if there is one, has the last word on event times.
	Transformer *Stage
	MaxDelay    time.Duration
	// After an unbounded source's partition was quiet for IdleAfter, its watermark moves by IdleIncrement every IdleStep.
	// While any partition has none, that of one which was quiet for IdleStart moves to the present. Zero turns either off.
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
	began       window.Mark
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

// mayRepeat reports whether the source can send an event twice in one run, as a broker does when its partitions move.
func (s *timedSource) mayRepeat() bool {
	return s.Timing.Unbounded || s.Timing.Partitioned
}

// hasEndAhead reports whether the source has an end to wait for. A pipe with events of the present, as from tail -f, may have none.
func (s *timedSource) hasEndAhead() bool {
	isLive := s.Timing.Unbounded || s.Timing.ReadsOnce && s.watermark >= s.began
	return !isLive && s.watermark != window.End
}

// advance moves the watermark as an epoch says.
func (s *timedSource) advance(r *epoch) {
	switch {
	case r.isLast:
		s.watermark = window.End
		return
	case !r.idleAt.IsZero():
		s.raise(r.partition, s.idleWatermark(r))
	case r.oldest != window.End:
		s.raise(r.partition, r.oldest.Add(-s.Timing.MaxDelay))
	}
	least := window.End
	for _, partition := range r.active {
		least = min(least, s.watermarkOf(partition))
	}
	if least != window.End {
		s.watermark = least
	}
}

func (s *timedSource) watermarkOf(partition int32) window.Mark {
	if mark, known := s.byPartition[partition]; known {
		return max(mark, s.watermark)
	}
	return s.watermark
}

func (s *timedSource) raise(partition int32, to window.Mark) {
	if to > s.watermarkOf(partition) {
		s.byPartition[partition] = to
	}
}

// idleWatermark counts from the source's watermark, as Numaflow does. There is none until each partition has one.
func (s *timedSource) idleWatermark(r *epoch) window.Mark {
	now := window.MarkOf(r.idleAt)
	switch {
	case s.watermark != window.Unknown:
		return min(s.watermark.Add(s.Timing.IdleIncrement), now)
	case s.Timing.IdleStart > 0 && r.quietFor >= s.Timing.IdleStart:
		return now
	default:
		return window.Unknown
	}
}

// silences finds an unbounded source's idle partitions. Its clock runs only while the source is being
// read, because in a stalled pipeline even a partition with a backlog gives nothing.
type silences struct {
	*Stage
	clock      time.Duration
	partitions map[int32]*silence
	hasWarned  bool
}

// silence has one partition's times, on the clock of [silences].
type silence struct {
	since, due time.Duration
	hadEvents  bool
}

const warnOfSilenceAfter = 30 * time.Second

func (s *silences) of(partition int32) *silence {
	if s.partitions[partition] == nil {
		s.partitions[partition] = &silence{since: s.clock, due: s.clock + s.Timing.IdleAfter}
	}
	return s.partitions[partition]
}

func (s *silences) heardFrom(partition int32) {
	*s.of(partition) = silence{since: s.clock, due: s.clock + s.Timing.IdleAfter, hadEvents: true}
}

func (s *silences) quietFor(partition int32) time.Duration {
	return s.clock - s.of(partition).since
}

// isDue reports whether it is time to move a partition's watermark without an event.
func (s *silences) isDue(partition int32) bool {
	quiet := s.of(partition)
	if s.Timing.IdleAfter == 0 || s.clock < quiet.due {
		return false
	}
	quiet.due = s.clock + max(s.Timing.IdleStep, s.ReadTimeout)
	return true
}

// warnOfSilent warns once of a partition that keeps open the windows of the others' events.
func (s *silences) warnOfSilent(active []int32) {
	for _, partition := range active {
		remedy := "watermark.idleSource"
		isHeld := s.Timing.IdleAfter == 0
		if !s.of(partition).hadEvents {
			remedy, isHeld = "watermark.idleSource.initSourceDelay", s.Timing.IdleStart == 0
		}
		if isHeld && !s.hasWarned && s.quietFor(partition) >= warnOfSilenceAfter {
			s.Timing.Log.Warn("no window closes while a partition is silent, as on a cluster: set "+remedy, "partition", partition)
			s.hasWarned = true
		}
	}
}
