package runner

import (
	"time"

	"github.com/dustin/go-humanize"
)

// LiveTable tells how far a run is.
type LiveTable struct {
	vertices []vertex
	widths   []int    // they only grow, so that the columns stand still
	recent   []sample // the oldest first
}

// sample is each vertex's count of outputs at one time.
type sample struct {
	at  time.Time
	out []int64
}

var liveHeader = []string{"VERTEX", "IN", "OUT", "OUT/S", "FAILED", "RETRIES", "BACKLOG", "LAG"}

// A rate is the mean over about so long.
const rateSpan = 5 * time.Second

// NewLiveTable returns the table of a run that starts now.
func (r *Run) NewLiveTable(now time.Time) *LiveTable {
	vertices := r.vertices()
	return &LiveTable{vertices: vertices, widths: make([]int, len(liveHeader)), recent: []sample{{now, make([]int64, len(vertices))}}}
}

// Lines returns the table as it is now.
func (t *LiveTable) Lines(now time.Time) []string {
	for len(t.recent) > 1 && now.Sub(t.recent[1].at) >= rateSpan {
		t.recent = t.recent[1:]
	}
	rows, earlier, latest := [][]string{liveHeader}, t.recent[0], sample{at: now}
	for i, v := range t.vertices {
		c := v.status()
		latest.out = append(latest.out, c.Out)
		rate := float64(c.Out-earlier.out[i]) / now.Sub(earlier.at).Seconds()
		backlog, lag := c.backlogTexts()
		rows = append(rows, []string{c.Name, humanize.Comma(c.In), humanize.Comma(c.Out), formatRate(rate), humanize.Comma(c.Failed), c.retriesText(), backlog, lag})
	}
	t.recent = append(t.recent, latest)
	return align(rows, t.widths)
}

func formatRate(perSecond float64) string {
	if perSecond < 10 {
		return humanize.FtoaWithDigits(perSecond, 1)
	}
	return humanize.Comma(int64(perSecond + 0.5))
}

func (s *Status) retriesText() string {
	if s.Retries == nil {
		return ""
	}
	return humanize.Comma(*s.Retries)
}

// backlogTexts has the size in bytes while a source has some to read, and otherwise in events.
func (s *Status) backlogTexts() (size, lag string) {
	if s.Backlog == nil {
		return "", ""
	}
	size = humanize.Comma(s.Backlog.Events)
	if s.Backlog.Bytes > 0 {
		size = humanize.Bytes(uint64(s.Backlog.Bytes))
	}
	return size, s.Backlog.Lag.Truncate(time.Second).String()
}
