package regex

import (
	"fmt"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/lang/regex/bytecode"
)

// Match is where a pattern matched. It is valid only during the call that it is given to.
type Match struct {
	text  string
	spans []int32
}

// MatchOf returns the match whose captures took these texts, for an engine that tells no positions.
func MatchOf(parts []string) Match {
	m, end := Match{text: strings.Join(parts, "")}, 0
	for _, part := range parts {
		m.spans = append(m.spans, int32(end), int32(end+len(part)))
		end += len(part)
	}
	return m
}

// Span returns the bytes of the text that a capture took, if it took part. Number 0 is the whole match.
func (m *Match) Span(number int) (start, end int, ok bool) {
	if 2*number >= len(m.spans) || m.spans[2*number] < 0 {
		return 0, 0, false
	}
	return int(m.spans[2*number]), int(m.spans[2*number+1]), true
}

// Text returns the part of the text that a capture took, if it took part.
func (m *Match) Text(number int) (text string, ok bool) {
	start, end, ok := m.Span(number)
	return m.text[start:end], ok
}

// Find calls use with the first match, if there is one. A timeout above zero stands in for
// the pattern's own. In the steady state it allocates nothing.
func (re *Regexp) Find(text string, timeout time.Duration, use func(Match)) (found bool, err error) {
	err = re.search(text, timeout, func(m Match) bool {
		use(m)
		found = true
		return false
	})
	return found, err
}

// FindAll calls use with each match in turn. The pattern's timeout is for all of them together.
func (re *Regexp) FindAll(text string, use func(Match)) error {
	start, late := time.Now(), false
	err := re.search(text, 0, func(m Match) bool {
		use(m)
		late = re.timeout > 0 && time.Since(start) > re.timeout
		return !late
	})
	if late {
		return ErrTimeout
	}
	return err
}

// MatchString reports whether the pattern matches anywhere in the text.
func (re *Regexp) MatchString(text string) (bool, error) {
	return re.Find(text, 0, func(Match) {})
}

func (re *Regexp) search(text string, timeout time.Duration, yield func(Match) bool) error {
	if len(text) > bytecode.MaxTextBytes {
		return fmt.Errorf("the text is longer than the limit of %d bytes", bytecode.MaxTextBytes)
	}
	if timeout <= 0 {
		timeout = re.timeout
	}
	withSpans := func(spans []int32) bool { return yield(Match{text, spans}) }
	if re.program != nil {
		return re.program.Search(text, timeout, withSpans)
	}
	return re.general.search(text, timeout, withSpans)
}
