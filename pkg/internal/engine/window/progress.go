package window

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/numastash/numastash/pkg/state"
)

var progressFormat = state.Format{Name: "window-progress", Version: 2}

const progressName = "windows/progress"

// progress says which of the logged events are in results that are stored.
type progress struct {
	Shape     string `json:"shape"`
	Watermark Mark   `json:"watermark"`
	Closed    Mark   `json:"closed_through"`
	// Segments has the first and last number of each run of segments that must be there.
	Segments [][2]int `json:"segments,omitempty"`
	// The segments below DoneBefore are of an input that has ended. They are kept only for their ids.
	DoneBefore int `json:"done_before,omitempty"`
}

func (p *progress) decode(body []byte, version int) error {
	if err := json.Unmarshal(body, p); err != nil {
		return err
	}
	// In version 1, a single event from the far future could move the watermark there for good.
	if now := MarkOf(time.Now()); version == 1 && p.Watermark != End && p.Watermark > now.Add(24*time.Hour) {
		p.Watermark, p.Closed = now, min(p.Closed, now)
	}
	return nil
}

func (p *progress) require(segments []segment) {
	for _, s := range segments {
		if last := len(p.Segments) - 1; last >= 0 && p.Segments[last][1] == s.number-1 {
			p.Segments[last][1] = s.number
		} else {
			p.Segments = append(p.Segments, [2]int{s.number, s.number})
		}
	}
}

// findMissing takes the stored segments, in order.
func (p *progress) findMissing(stored []segment) error {
	for _, run := range p.Segments {
		for number := run[0]; number <= run[1]; number++ {
			if _, found := slices.BinarySearchFunc(stored, number, func(s segment, number int) int { return s.number - number }); !found {
				return fmt.Errorf("%s is missing", segment{number: number}.name())
			}
		}
	}
	return nil
}
