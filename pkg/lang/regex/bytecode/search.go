package bytecode

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"
	"unicode/utf8"
)

// The limits of a search.
const (
	MaxTextBytes  = math.MaxInt32 - 1
	MaxStackBytes = 64 << 20
)

// The ways in which a search can end without an answer.
var (
	ErrTimeout      = errors.New("the pattern ran out of time")
	ErrBacktracking = fmt.Errorf("the pattern needs more than the limit of %d MiB for backtracking", MaxStackBytes>>20)
)

// Effort is counted in bytes looked at.
const (
	effortOfFailure = 16
	effortOfStart   = 32
	// A failing line is prefiltered once it has cost about as much as that will.
	effortBeforePrefilter = 256
	effortPerCheck        = 1 << 16
)

// What a huge text needed is not kept for the ordinary ones after it.
const maxKeptEntries = 1 << 14

// machine is what one search needs.
type machine struct {
	*Program
	stack         []frame
	trail         []saved
	marks         []mark
	spans         []int32
	onePass       *onePass
	prefilter     *prefilter
	isPrefiltered bool
	timeout       time.Duration
	deadline      time.Time
	allowance     int // the effort left until the next check
	err           error
}

// Search calls yield with each match in turn, until it returns false. Capture n is from spans[2n] to
// spans[2n+1], which are -1 if it took no part. A timeout above zero is for the search of each match.
func (p *Program) Search(text string, timeout time.Duration, yield func(spans []int32) bool) error {
	m, ok := p.machines.Get().(*machine)
	if !ok {
		m = &machine{Program: p, marks: make([]mark, p.registers), spans: make([]int32, len(p.noSpans))}
		if p.Parses && len(p.noSpans) <= maxSlots {
			m.onePass = newOnePass(p)
		}
	}
	m.timeout, m.deadline, m.isPrefiltered, m.allowance, m.err = timeout, time.Time{}, false, effortBeforePrefilter+len(text), nil
	for start := m.candidate(text, 0); start >= 0 && m.err == nil; start = m.candidate(text, start) {
		spans := m.matchAt(text, start)
		if spans != nil && !yield(spans) {
			break
		}
		if spans != nil && int(spans[1]) > start {
			start = int(spans[1])
		} else if _, size := utf8.DecodeRuneInString(text[start:]); size > 0 {
			start += size
		} else {
			break
		}
	}
	err := m.err
	if cap(m.stack)+cap(m.trail)+len(text)/64 <= maxKeptEntries {
		p.machines.Put(m)
	}
	return err
}

// candidate returns the first position from pos on at which a match may start, or -1.
func (m *machine) candidate(text string, pos int) int {
	for ; pos < len(text); pos++ {
		if m.anchor != opMatch && pos > 0 && (m.anchor == opTextStart || text[pos-1] != '\n') {
			line := strings.IndexByte(text[pos:], '\n')
			if line < 0 || m.anchor == opTextStart {
				return -1
			}
			pos += line
			continue
		}
		if m.isPrefiltered {
			if pos = m.prefilter.next(pos); pos < 0 || pos == len(text) {
				return pos
			}
		}
		if b := text[pos]; m.opening.has(int(b)) && (utf8.RuneStart(b) || startsCharacter(text, pos)) {
			return pos
		}
	}
	if m.opening.has(endOfText) {
		return len(text)
	}
	return -1
}

// startsCharacter reports whether a continuation byte belongs to no character before it.
func startsCharacter(text string, pos int) bool {
	for back := 1; back < utf8.UTFMax && back <= pos; back++ {
		if utf8.RuneStart(text[pos-back]) {
			_, size := utf8.DecodeRuneInString(text[pos-back:])
			return size <= back
		}
	}
	return true
}

// check is called when the allowance is spent. It reports whether the attempt from start should go on.
func (m *machine) check(text string, start int) bool {
	m.allowance = effortPerCheck
	if !m.isPrefiltered {
		if m.prefilter == nil {
			m.prefilter = newPrefilter(m.outline(), maxPrefilterBytes)
		}
		m.prefilter.scan(text)
		m.isPrefiltered = true
		return m.prefilter.next(start) == start
	}
	if m.timeout > 0 {
		if now := time.Now(); m.deadline.IsZero() { // most searches never look at the clock
			m.deadline = now.Add(m.timeout)
		} else if now.After(m.deadline) {
			m.err = ErrTimeout
		}
	}
	return m.err == nil
}

// matchAt returns the spans of the match that begins at start, or nil.
func (m *machine) matchAt(text string, start int) []int32 {
	if start == 0 && m.onePass != nil {
		if spans := m.onePass.match(text); spans != nil {
			return spans
		}
	}
	end := m.attempt(text, start)
	if end < 0 {
		return nil
	}
	copy(m.spans, m.noSpans)
	m.spans[0], m.spans[1] = int32(start), int32(end)
	for _, s := range m.trail {
		m.spans[s.slot] = s.pos
	}
	m.deadline = time.Time{}
	return m.spans
}
