package bytecode

import "slices"

// thread is one way through a program. Its count is how much of a text or a repeat it has taken.
type thread struct {
	pc, count int32
}

const maxThreads = 64

// step moves a [onePass]'s threads over one ASCII byte, or the text's end, in the order in which backtracking would try them.
//
// Whatever it cannot decide ends the list: that thread is dropped with all after it. So the threads that are left are
// still the first that backtracking would try, and the first of them to match gives the very same match.
type step struct {
	code     []instruction
	visited  []bool
	text     string
	pos      int
	afterRun bool

	threads []thread
	saves   []int32 // which all of the threads have made before the byte
	matches bool
}

func (s *step) followAll(threads []thread) {
	for _, t := range threads {
		if !s.follow(t, nil) {
			return
		}
	}
}

// follow keeps the threads that come of one, and reports whether the list goes on.
func (s *step) follow(t thread, saves []int32) bool {
	in := &s.code[t.pc]
	if t.count == 0 {
		if s.visited[t.pc] { // it can only fail where the earlier one does
			return true
		}
		s.visited[t.pc] = true
		if in.save != 0 {
			saves = append(saves, in.save)
		}
	}
	next := thread{pc: in.next}
	switch in.op {
	case opMatch:
		if len(s.threads) == 0 {
			s.matches, s.saves = true, slices.Clone(saves)
		}
		return false
	case opByte, opText:
		if int(t.count)+1 < len(in.text) {
			next = thread{t.pc, t.count + 1}
		}
		return s.pos == len(s.text) || s.text[s.pos] != in.text[t.count] || s.keep(next, saves)
	case opChar:
		return !s.isAt(in.class) || s.keep(next, saves)
	case opGreedy:
		return s.repeat(t, saves) && (t.count < in.min || s.follow(next, saves))
	case opLazy:
		return (t.count < in.min || s.follow(next, saves)) && s.repeat(t, saves)
	case opChoose:
		ways := in.ahead.at(s.text, s.pos)
		return (ways&byNext == 0 || s.follow(next, saves)) && (ways&byOther == 0 || s.follow(thread{pc: in.other}, saves))
	case opMark, opSave:
		return s.follow(next, saves)
	case opCut:
		s.follow(next, saves)
		return false
	default:
		passes, isDecided := s.test(in)
		return isDecided && (!passes || s.follow(next, saves))
	}
}

// test decides an instruction that takes nothing, if the bytes on either side are enough for that.
func (s *step) test(in *instruction) (passes, isDecided bool) {
	switch in.op {
	case opRewind, opRefute:
		return false, false
	case opBack:
		return false, s.pos == 0 && in.min > 0
	case opNotNext:
		return !s.isAt(in.class), true
	case opNotPrev:
		return !in.class.precedes(s.text, s.pos), !s.afterRun
	case opLineStart, opBoundary, opNoBoundary:
		return holds(in.op, s.text, s.pos), !s.afterRun
	case opLastLineEnd:
		return s.pos == len(s.text), s.pos == len(s.text) || s.text[s.pos] != '\n'
	default:
		return holds(in.op, s.text, s.pos), true
	}
}

func (s *step) isAt(c *class) bool {
	return s.pos < len(s.text) && c.ascii[s.text[s.pos]]
}

// repeat takes one more character. A repeat without a maximum stops counting at its minimum.
func (s *step) repeat(t thread, saves []int32) bool {
	in := &s.code[t.pc]
	if t.count == in.max || !s.isAt(in.class) {
		return true
	}
	if in.max != unbounded || t.count < max(in.min, 1) {
		t.count++
	}
	return s.keep(t, saves)
}

// keep ends the list at a thread whose captures differ from those before it, since there is only one set of spans.
func (s *step) keep(t thread, saves []int32) bool {
	switch {
	case slices.Contains(s.threads, t):
		return true
	case len(s.threads) == 0:
		s.saves = slices.Clone(saves)
	case len(s.threads) == maxThreads || !slices.Equal(saves, s.saves):
		return false
	}
	s.threads = append(s.threads, t)
	return true
}

// run returns the class of the first thread, if that will take all of its members and they can be skipped.
func (s *step) run() *class {
	t := s.threads[0]
	if in := &s.code[t.pc]; in.op == opGreedy && in.max == unbounded && t.count >= max(in.min, 1) && in.class.stops != nil {
		return in.class
	}
	return nil
}
