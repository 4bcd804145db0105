package bytecode

import "unicode/utf8"

// byteSet holds bytes, and the end of the text.
type byteSet [endOfText/64 + 1]uint64

var anything = byteSet{^uint64(0), ^uint64(0), ^uint64(0), ^uint64(0), 1}

func (s *byteSet) add(b int) {
	s[b/64] |= 1 << (b % 64)
}

func (s *byteSet) has(b int) bool {
	return s[b/64]>>(b%64)&1 != 0
}

func (s byteSet) or(other byteSet) byteSet {
	for i := range s {
		s[i] |= other[i]
	}
	return s
}

func (s byteSet) and(other byteSet) byteSet {
	for i := range s {
		s[i] &= other[i]
	}
	return s
}

// analysis works out, for each instruction, the bytes on which it can lead to a match. A set may be too large, never too small.
type analysis struct {
	code     []instruction
	openings []*byteSet
	cuts     []*int32
	members  map[*class]byteSet
	tables   map[[2]byteSet]*ways
}

// lookAhead gives each instruction that has a choice the table that decides it.
func (p *Program) lookAhead() {
	f := analysis{
		code: p.code, openings: make([]*byteSet, len(p.code)), cuts: make([]*int32, len(p.code)),
		members: map[*class]byteSet{}, tables: map[[2]byteSet]*ways{},
	}
	for i := range p.code {
		switch in := &p.code[i]; in.op {
		case opChoose:
			in.ahead = f.table(f.opening(in.next), f.opening(in.other))
			in.register = f.sureCut(int32(i))
		case opGreedy, opLazy:
			after := f.opening(in.next)
			in.ahead = f.table(after, byteSet{})
			in.possessive = in.min == in.max || after.and(f.bytes(in.class)) == byteSet{} || f.sureCut(in.next) != noRegister
		}
	}
	p.opening = f.opening(p.entry)
}

func (f *analysis) table(next, other byteSet) *ways {
	key := [2]byteSet{next, other}
	if f.tables[key] == nil {
		table := new(ways)
		for b := range table {
			if next.has(b) {
				table[b] |= byNext
			}
			if other.has(b) {
				table[b] |= byOther
			}
		}
		f.tables[key] = table
	}
	return f.tables[key]
}

func (f *analysis) bytes(c *class) byteSet {
	set, known := f.members[c]
	if !known {
		set = c.bytes()
		f.members[c] = set
	}
	return set
}

// opening ends, since every loop takes a character before it comes round.
func (f *analysis) opening(pc int32) byteSet {
	if f.openings[pc] == nil {
		f.openings[pc] = new(f.computeOpening(&f.code[pc]))
	}
	return *f.openings[pc]
}

func (f *analysis) computeOpening(in *instruction) (set byteSet) {
	switch in.op {
	case opByte, opText:
		set.add(int(in.text[0]))
		return set
	case opChar:
		return f.bytes(in.class)
	case opGreedy, opLazy:
		if in.min > 0 {
			return f.bytes(in.class)
		}
		return f.bytes(in.class).or(f.opening(in.next))
	case opChoose:
		return f.opening(in.next).or(f.opening(in.other))
	case opMatch, opBack, opCut, opRewind, opRefute:
		// What follows an atomic group or a look-around must have no say in the choices inside it.
		return anything
	case opNotNext:
		for b := range endOfText + 1 {
			if b >= utf8.RuneSelf || !in.class.ascii[b] {
				set.add(b)
			}
		}
		return set.and(f.opening(in.next))
	case opLineEnd, opLastLineEnd, opTextEnd:
		set.add('\n')
		set.add(endOfText)
		return set.and(f.opening(in.next))
	default:
		return f.opening(in.next)
	}
}

// sureCut returns the register of the cut that is reached from pc whatever the text, or noRegister.
func (f *analysis) sureCut(pc int32) int32 {
	if f.cuts[pc] == nil {
		register := int32(noRegister)
		switch in := &f.code[pc]; {
		case in.op == opMatch, in.op == opCut, in.op == opRewind:
			register = in.register
		case in.op == opSave, (in.op == opGreedy || in.op == opLazy) && in.min == 0:
			register = f.sureCut(in.next)
		case in.op == opChoose && !in.refutes:
			register = max(f.sureCut(in.next), f.sureCut(in.other))
		}
		f.cuts[pc] = &register
	}
	return *f.cuts[pc]
}
