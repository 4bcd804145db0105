package bytecode

import (
	"encoding/binary"
	"unicode/utf8"

	general "github.com/dlclark/regexp2/v2/syntax"
)

// onePass finds most matches at a text's start with one look-up for each byte. It is an automaton whose states are the
// first few ways that backtracking would try, side by side. It only ever confirms a match: when none of its ways is
// left, backtracking decides. Its states are made as texts need them.
type onePass struct {
	*Program
	first   *state
	states  map[string]*state
	visited []bool
	misses  int // texts since the last match
	spans   [maxSlots]int32
}

// state has a column for each ASCII byte, and one for the text's end. Other bytes are only taken by runs.
type state struct {
	next    [endColumn + 1]*state
	moves   [endColumn + 1]move
	threads []thread
	// run, if set, is the class whose members are skipped on the way in. The byte before can then be any.
	run *class
}

type move struct {
	kind  moveKind
	saves [maxSaves]uint8 // the slots that get the byte's position; 0 is none
	_     uint8           // four bytes are quicker to index
}

type moveKind uint8

const (
	unlearned moveKind = iota
	takesByte
	takesRun
	matches
	givesUp
)

const (
	endColumn = utf8.RuneSelf
	maxStates = 500
	maxSlots  = 256
	maxSaves  = 2
	// Where texts always need backtracking, the pass would only add to its cost. After some misses it is seldom tried.
	missesBeforeRest = 8
	textsPerRest     = 64
)

func newOnePass(p *Program) *onePass {
	return &onePass{
		Program: p, first: &state{threads: []thread{{pc: p.entry}}},
		states: map[string]*state{}, visited: make([]bool, len(p.code)),
	}
}

// match returns the spans of the match, or nil if it cannot tell.
func (o *onePass) match(text string) []int32 {
	o.misses++
	if o.misses > missesBeforeRest && o.misses%textsPerRest != 0 {
		return nil
	}
	spans := o.spans[:copy(o.spans[:], o.noSpans)]
	for pos, at := 0, o.first; ; {
		pos, at = o.takeBytes(text, pos, at)
		column := endColumn
		if pos < len(text) {
			if column = int(text[pos]); column >= utf8.RuneSelf {
				return nil
			}
		}
		switch m := &at.moves[column]; m.kind {
		case unlearned:
			*m, at.next[column] = o.learn(at, text, pos)
		case takesRun:
			o.save(m, pos)
			at = at.next[column]
			pos = at.run.skip(text, pos+1)
		case matches:
			o.save(m, pos)
			spans[0], spans[1], o.misses = 0, int32(pos), 0
			return spans
		default:
			return nil
		}
	}
}

// takeBytes makes moves for as long as each takes one byte.
func (o *onePass) takeBytes(text string, pos int, at *state) (int, *state) {
	for ; uint(pos) < uint(len(text)); pos++ {
		b := text[pos]
		if b >= utf8.RuneSelf || at.moves[b].kind != takesByte {
			break
		}
		o.save(&at.moves[b], pos)
		at = at.next[b]
	}
	return pos, at
}

// save also writes the slots that are none, since a test would cost more.
func (o *onePass) save(m *move, pos int) {
	o.spans[m.saves[0]], o.spans[m.saves[1]] = int32(pos), int32(pos)
}

// learn returns the move from a state on the byte at pos, and where it leads.
func (o *onePass) learn(from *state, text string, pos int) (m move, to *state) {
	clear(o.visited)
	s := step{code: o.code, visited: o.visited, text: text, pos: pos, afterRun: from.run != nil}
	s.followAll(from.threads)
	switch {
	case len(s.saves) > maxSaves, len(o.states) >= maxStates, len(s.threads) == 0 && !s.matches:
		return move{kind: givesUp}, nil
	case s.matches:
		m.kind = matches
	case s.run() != nil:
		m.kind, to = takesRun, o.stateOf(s.threads[:1], s.run(), text[pos])
	default:
		m.kind, to = takesByte, o.stateOf(s.threads, nil, text[pos])
	}
	for i, slot := range s.saves {
		m.saves[i] = uint8(slot)
	}
	return m, to
}

// stateOf tells states apart by their threads, and by all that the pattern can ask about the byte before.
func (o *onePass) stateOf(threads []thread, run *class, before byte) *state {
	facts := []bool{run != nil}
	if run == nil {
		facts = append(facts, before == '\n', general.IsWordChar(rune(before)))
		for _, c := range o.lookedBackAt {
			facts = append(facts, c.ascii[before])
		}
	}
	key, _ := binary.Append(nil, binary.LittleEndian, facts) // booleans have a fixed size
	for _, t := range threads {
		key = binary.AppendUvarint(binary.AppendUvarint(key, uint64(t.pc)), uint64(t.count))
	}
	if o.states[string(key)] == nil {
		o.states[string(key)] = &state{threads: threads, run: run}
	}
	return o.states[string(key)]
}
