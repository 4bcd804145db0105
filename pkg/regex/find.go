package regex

import (
	"slices"
	"sync"
	"time"

	"github.com/dlclark/regexp2/v2"
)

// Match is where a pattern matched. It is valid only during the call that it is given to.
type Match struct {
	text    string
	view    regexp2.MatchView
	offsets []int // of each character and of the end; nil where every character is one byte
}

// Span returns the bytes of the text that a capture took, if it took part. Number 0 is the whole match.
func (m Match) Span(number int) (start, end int, ok bool) {
	start, length, ok := m.view.GroupRange(number)
	if m.offsets == nil {
		return start, start + length, ok
	}
	return m.offsets[start], m.offsets[start+length], ok
}

// Text returns the part of the text that a capture took, if it took part.
func (m Match) Text(number int) (text string, ok bool) {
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

func (re *Regexp) search(text string, timeout time.Duration, yield func(Match) bool) error {
	s := scratches.Get().(*scratch)
	defer s.release()
	engine := re.engine
	if timeout > 0 {
		s.engine, engine = *re.engine, &s.engine
		engine.MatchTimeout = timeout
	}
	offsets := s.decode(text)
	return ownError(engine.FindRunesMatches(s.runes, 0, func(view regexp2.MatchView) bool {
		return yield(Match{text: text, view: view, offsets: offsets})
	}))
}

// scratch is what one search needs.
type scratch struct {
	engine  regexp2.Regexp // a copy that shares all but its timeout
	runes   []rune
	offsets []int
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// What a huge text needed is not kept for the ordinary ones after it.
const maxKeptRunes = 1 << 18

func (s *scratch) decode(text string) (offsets []int) {
	runes, count := slices.Grow(s.runes[:0], len(text))[:len(text)], 0
	for _, r := range text {
		runes[count] = r
		count++
	}
	if s.runes = runes[:count]; count == len(text) {
		return nil
	}
	s.offsets = slices.Grow(s.offsets[:0], count+1)
	for offset := range text {
		s.offsets = append(s.offsets, offset)
	}
	s.offsets = append(s.offsets, len(text))
	return s.offsets
}

func (s *scratch) release() {
	if cap(s.runes) <= maxKeptRunes {
		scratches.Put(s)
	}
}
