package bytecode

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// prefilter finds, in one pass from a text's end, the positions at which the outline of a pattern can start.
// No match starts anywhere else. Its states are made as texts need them.
type prefilter struct {
	*outline
	states []string // the places of each
	known  map[string]int32
	// moves has a row for each state. An entry is the next state's row times two, plus one where a match can start.
	moves    []int32
	first    int32
	bytes    int
	maxBytes int
	overruns int
	visited  []bool
	starts   []uint64
}

const (
	maxPrefilterBytes = 512 << 10
	// A full prefilter lets through what needs a new state, and starts afresh only now and then.
	overrunsBeforeReset = 1000
	unknownMove         = -1
)

func newPrefilter(o *outline, maxBytes int) *prefilter {
	s := &prefilter{outline: o, maxBytes: maxBytes, visited: make([]bool, len(o.places))}
	s.reset()
	return s
}

func (s *prefilter) reset() {
	s.states, s.known, s.moves, s.bytes, s.overruns = nil, map[string]int32{}, nil, 0, 0
	s.first = s.state(nil, true)
}

func (s *prefilter) scan(text string) {
	if s.overruns > overrunsBeforeReset {
		s.reset()
	}
	starts := slices.Grow(s.starts[:0], len(text)/64+1)[:len(text)/64+1]
	clear(starts)
	s.starts = starts
	move := s.first
	for pos := len(text); ; pos-- {
		if move&1 != 0 {
			starts[pos/64] |= 1 << (pos % 64)
		}
		if pos == 0 {
			return
		}
		row, kind := move>>1, int32(s.kinds[text[pos-1]])
		if move = s.moves[row+kind]; move != unknownMove {
			continue
		}
		if move = s.learn(row, kind); move == unknownMove {
			for s.overruns++; pos > 0; pos-- {
				starts[(pos-1)/64] |= 1 << ((pos - 1) % 64)
			}
			return
		}
	}
}

// next returns the first start from pos on, or -1.
func (s *prefilter) next(pos int) int {
	for word := pos / 64; word < len(s.starts); word, pos = word+1, (word+1)*64 {
		if rest := s.starts[word] >> (pos % 64); rest != 0 {
			return pos + bits.TrailingZeros64(rest)
		}
	}
	return -1
}

func (s *prefilter) learn(row, kind int32) int32 {
	if s.bytes >= s.maxBytes {
		return unknownMove
	}
	b := s.samples[kind]
	var reached []int32
	for places := []byte(s.states[int(row)/len(s.samples)]); len(places) > 0; places = places[4:] {
		if p := &s.places[binary.LittleEndian.Uint32(places)]; p.bytes.has(int(b)) {
			reached = append(reached, p.next)
		}
	}
	move := s.state(reached, b == '\n')
	s.moves[row+kind] = move
	return move
}

// state returns the move to all that the places lead to. A match may also end at any position.
func (s *prefilter) state(open []int32, atLineEnd bool) int32 {
	clear(s.visited)
	for open = append(open, s.entry); len(open) > 0; {
		at := open[len(open)-1]
		open = open[:len(open)-1]
		if p := &s.places[at]; !s.visited[at] && !p.takes && (atLineEnd || !p.atLineEnd) {
			open = append(open, p.next, p.other)
		}
		s.visited[at] = true
	}
	var places []byte
	for at, visited := range s.visited {
		if visited && (at == 0 || s.places[at].takes) {
			places = binary.LittleEndian.AppendUint32(places, uint32(at))
		}
	}
	move, known := s.known[string(places)]
	if !known {
		move = int32(2 * len(s.moves))
		if s.visited[0] {
			move++
		}
		s.states, s.bytes = append(s.states, string(places)), s.bytes+len(places)+4*len(s.samples)
		s.known[s.states[len(s.states)-1]] = move
		s.moves = append(s.moves, slices.Repeat([]int32{unknownMove}, len(s.samples))...)
	}
	return move
}
