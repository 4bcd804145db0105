// Package bytecode matches a pattern's syntax tree on bytes, without decoding the text or allocating.
//
// It backtracks, and so finds the very match that the general engine finds. It is faster because it
// knows which byte can come next at each instruction: most choices are decided by that byte and leave
// nothing to come back to. When a search grows costly, a [prefilter] rules out the hopeless starts.
// For a pattern that parses lines, a [onePass] finds the usual match without backtracking at all.
package bytecode

import (
	"sync"

	"github.com/numastash/numastash/pkg/lang/regex/syntax"
)

// Program is a compiled pattern. It is safe for concurrent use.
type Program struct {
	code      []instruction
	entry     int32
	opening   byteSet // the bytes with which a match can start
	anchor    opcode  // opTextStart or opLineStart if every match starts with one
	noSpans   []int32 // two for each capture, all -1
	registers int
	outline   func() *outline
	machines  sync.Pool
	// lookedBackAt are the classes of opNotPrev.
	lookedBackAt []*class
	// Parses says that the pattern is meant to match from a text's start, and so gains from a [onePass].
	Parses bool
}

type opcode uint8

const (
	opMatch   opcode = iota
	opByte           // the one byte of text
	opText           // all of text
	opChar           // one character of the class
	opGreedy         // min to max characters of the class, most first
	opLazy           // the same, fewest first
	opChoose         // next, or else other
	opMark           // remembers the position and the choices so far in a register
	opCut            // forgets the choices since that mark
	opRewind         // opCut, and back to the mark's position
	opRefute         // opCut, and fails
	opBack           // steps back min characters
	opNotNext        // the next character is not of the class
	opNotPrev        // nor is the one before
	opSave           // only saves
	opLineStart
	opLineEnd
	opTextStart
	opTextEnd
	opLastLineEnd
	opBoundary
	opNoBoundary
)

var anchorOpcodes = [...]opcode{
	syntax.LineStart: opLineStart, syntax.LineEnd: opLineEnd, syntax.TextStart: opTextStart, syntax.TextEnd: opTextEnd,
	syntax.LastLineEnd: opLastLineEnd, syntax.WordBoundary: opBoundary, syntax.NotWordBoundary: opNoBoundary,
}

type instruction struct {
	op opcode
	// possessive says that a greedy repeat gains nothing by giving characters back.
	possessive bool
	// refutes marks the choice of a negative look-around, whose other way is open only if next fails.
	refutes bool
	// save, if not zero, is the slot that gets the position first: 2n where capture n opens, 2n+1 where it closes.
	save        int32
	next, other int32
	min, max    int32
	// register is that of a mark. In a choice, unless it is noRegister, it says that the way on cannot fail before
	// that mark's cut, so the earlier choices since the mark can be forgotten at once. The first stands for the whole match.
	register int32
	text     string
	class    *class
	// ahead says, by the coming byte, which of next and other can go on.
	ahead *ways
}

// ways has the flags below for each byte, and for the end of the text.
type ways [endOfText + 1]uint8

const (
	endOfText  = 256
	noRegister = -1
)

const (
	byNext uint8 = 1 << iota
	byOther
)

func (w *ways) at(text string, pos int) uint8 {
	if uint(pos) < uint(len(text)) {
		return w[text[pos]]
	}
	return w[endOfText]
}
