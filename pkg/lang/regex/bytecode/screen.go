package bytecode

import (
	"encoding/binary"
	"slices"

	"github.com/numastash/numastash/pkg/lang/idle"
	"github.com/numastash/numastash/pkg/lang/regex/syntax"
)

// maxScreenBytes holds some thousands of states for a few hundred patterns.
const maxScreenBytes = 4 << 20

// Screen rules out, in one pass over a text, most of those among many patterns that cannot match it.
// It is one [prefilter] for all their outlines, and is safe for concurrent use.
type Screen struct {
	patterns int
	outline  *outline
	idle     idle.List[screenScan]
}

// screenScan is what one pass needs.
type screenScan struct {
	*prefilter
	starting [][]int // for each state, the patterns that can start there
}

// NewScreen numbers the patterns from 0.
func NewScreen(trees []*syntax.Tree) *Screen {
	// The first place is where any pattern starts. Each one's own start takes no byte, and so shows in a state.
	o := &outline{places: append([]place{{}}, slices.Repeat([]place{{takes: true}}, len(trees))...)}
	for i, tree := range trees {
		entry := o.node(tree.Root, o.add(place{other: int32(1 + i)}))
		if i > 0 {
			entry = o.add(place{next: entry, other: o.entry})
		}
		o.entry = entry
	}
	o.findKinds()
	return &Screen{patterns: len(trees), outline: o, idle: idle.NewList[screenScan]()}
}

// Pass sets the bit of each pattern that may match the text.
func (s *Screen) Pass(text string, passed []uint64) {
	scan := s.idle.Take()
	if scan == nil {
		scan = &screenScan{prefilter: newPrefilter(s.outline, maxScreenBytes)}
	}
	defer s.idle.Put(scan)
	if scan.overruns > overrunsBeforeReset {
		scan.reset()
		scan.starting = nil
	}
	for pos, move := len(text), scan.first; ; pos-- {
		row := move >> 1
		if move&1 != 0 {
			for _, pattern := range scan.startingAt(row, s.patterns) {
				passed[pattern/64] |= 1 << (pattern % 64)
			}
		}
		if pos == 0 {
			return
		}
		kind := int32(scan.kinds[text[pos-1]])
		if move = scan.moves[row+kind]; move == unknownMove {
			move = scan.learn(row, kind)
		}
		if move == unknownMove {
			scan.overruns++
			for pattern := range s.patterns {
				passed[pattern/64] |= 1 << (pattern % 64)
			}
			return
		}
	}
}

func (s *screenScan) startingAt(row int32, patterns int) []int {
	state := int(row) / len(s.samples)
	for len(s.starting) <= state {
		var starting []int
		for places := []byte(s.states[len(s.starting)]); len(places) > 0; places = places[4:] {
			if at := int(binary.LittleEndian.Uint32(places)); 1 <= at && at <= patterns {
				starting = append(starting, at-1)
			}
		}
		s.starting = append(s.starting, starting)
	}
	return s.starting[state]
}
