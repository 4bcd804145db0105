package grok

import (
	"time"

	"github.com/numastash/numastash/pkg/lang/regex"
)

// Span is a part of a text, in bytes.
type Span struct {
	Start, End int
}

// Location is where a pattern has matched.
type Location struct {
	Span
	// Captures are those that have some text, in the written order, in which one follows any that is around it.
	Captures []LocatedCapture
}

// LocatedCapture is where a capture has its text.
type LocatedCapture struct {
	Span
	Capture
}

// Locate is [Pattern.Match] for those who show the match in its text. It returns nil if there is none.
// It needs the backtracking engine.
func (p *Pattern) Locate(text string, timeout time.Duration) (location *Location, err error) {
	_, err = p.backtracking.Find(text, timeout, func(m regex.Match) {
		location = &Location{}
		location.Start, location.End, _ = m.Span(0)
		for i, capture := range p.captures {
			if start, end, _ := m.Span(i + 1); end > start {
				location.Captures = append(location.Captures, LocatedCapture{Span{start, end}, capture})
			}
		}
	})
	return location, err
}
