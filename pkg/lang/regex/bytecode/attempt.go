package bytecode

import (
	"slices"
	"unicode/utf8"
	"unsafe"

	general "github.com/dlclark/regexp2/v2/syntax"
)

// frame is a choice to come back to.
type frame struct {
	pc, pos int32
	trail   int32 // the length of the trail then
	// bound is how far back a greedy repeat may go, and how many more characters a lazy one may take.
	bound int32
}

// saved is an entry of the trail: where a capture opened or closed on the way so far.
type saved struct {
	slot, pos int32
}

type mark struct {
	stack, pos int32
}

// attempt returns the end of the match that begins at start, or -1.
//
//nolint:gocognit // the interpreter's loop: a call for each instruction would cost more than most instructions do
func (m *machine) attempt(text string, start int) int {
	m.stack, m.trail = m.stack[:0], m.trail[:0]
	code, pc, pos := m.code, m.entry, start
	for {
		in := &code[pc]
		if in.save != 0 {
			if len(m.trail) == cap(m.trail) && !grow(m, &m.trail) {
				return -1
			}
			m.trail = append(m.trail, saved{in.save, int32(pos)})
		}
		ok := true
		switch in.op {
		case opMatch:
			return pos
		case opByte:
			ok = pos < len(text) && text[pos] == in.text[0]
			pos++
		case opText:
			ok = len(text)-pos >= len(in.text)
			for i := 0; ok && i < len(in.text); i++ {
				ok = text[pos+i] == in.text[i]
			}
			pos += len(in.text)
		case opChar:
			if pos < len(text) && text[pos] < utf8.RuneSelf {
				ok = in.class.ascii[text[pos]]
				pos++
			} else {
				size := in.class.sizeAt(text, pos)
				ok, pos = size > 0, pos+size
			}
		case opGreedy:
			end, floor := pos, pos+int(in.min)
			if c := in.class; c.wide == nil {
				for limit := text[:min(len(text), pos+int(in.max))]; uint(end) < uint(len(limit)) && c.ascii[limit[end]]; {
					end++
				}
			} else {
				end, floor = in.takeWide(text, pos)
			}
			m.allowance -= end - pos
			ok, pos = end >= floor, end
			if !in.possessive && end > floor {
				ok = m.push(pc, pos, floor)
			}
		case opLazy:
			end, count := in.class.take(text, pos, int(in.min))
			ok, pos = count == int(in.min) && m.push(pc, end, int(in.max-in.min)), end
		case opChoose:
			switch in.ahead.at(text, pos) {
			case byNext:
			case byOther:
				pc = in.other
				continue
			case byNext | byOther:
				if in.register != noRegister {
					m.stack = m.stack[:m.marks[in.register].stack]
				}
				ok = m.push(pc, pos, 0)
			default:
				ok = false
			}
		case opMark:
			m.marks[in.register] = mark{int32(len(m.stack)), int32(pos)}
		case opCut:
			m.stack = m.stack[:m.marks[in.register].stack]
		case opRewind:
			at := m.marks[in.register]
			m.stack, m.allowance, pos = m.stack[:at.stack], m.allowance-(pos-int(at.pos)), int(at.pos)
			if m.allowance < 0 && !m.check(text, start) {
				return -1
			}
		case opRefute:
			m.stack, ok = m.stack[:m.marks[in.register].stack], false
		case opBack:
			m.allowance -= min(pos, int(in.min))
			pos, ok = back(text, pos, int(in.min))
		case opNotNext:
			ok = in.class.sizeAt(text, pos) == 0
		case opNotPrev:
			ok = !in.class.precedes(text, pos)
		case opSave:
		default:
			ok = holds(in.op, text, pos)
		}
		pc = in.next
		if !ok {
			if pc, pos = m.backtrack(text, start, pos); pc < 0 {
				return -1
			}
		}
	}
}

// takeWide returns the end of the longest run, and that of the shortest. The first is less if the run is too short.
func (in *instruction) takeWide(text string, pos int) (end, floor int) {
	if in.class.stops != nil && in.max == unbounded && in.min <= 1 {
		return in.class.skip(text, pos), pos + int(in.min) // a floor inside the first character keeps all of it
	}
	floor, count := in.class.take(text, pos, int(in.min))
	if count < int(in.min) {
		return floor, floor + 1
	}
	end, _ = in.class.take(text, floor, int(in.max-in.min))
	return end, floor
}

func (m *machine) push(pc int32, pos, bound int) bool {
	if len(m.stack) == cap(m.stack) && !grow(m, &m.stack) {
		return false
	}
	m.stack = append(m.stack, frame{pc, int32(pos), int32(len(m.trail)), int32(bound)})
	return true
}

func grow[Entry frame | saved](m *machine, entries *[]Entry) bool {
	if len(*entries)*int(unsafe.Sizeof(*new(Entry))) >= MaxStackBytes/2 {
		m.err = ErrBacktracking
		return false
	}
	*entries = slices.Grow(*entries, len(*entries)+16)
	return true
}

// backtrack returns where to go on after a failure at failedAt, or a negative pc.
func (m *machine) backtrack(text string, start, failedAt int) (pc int32, pos int) {
	for m.allowance -= effortOfFailure; len(m.stack) > 0 && m.err == nil; m.stack = m.stack[:len(m.stack)-1] {
		f := &m.stack[len(m.stack)-1]
		m.allowance -= max(failedAt-int(f.pos), 0)
		if m.allowance < 0 && !m.check(text, start) {
			return -1, 0
		}
		in := &m.code[f.pc]
		m.trail, failedAt = m.trail[:f.trail], int(f.pos)
		if in.op == opChoose {
			m.stack = m.stack[:len(m.stack)-1]
			return in.other, int(f.pos)
		}
		var found bool
		if in.op == opGreedy {
			found = in.takeLess(text, f)
		} else {
			found = in.takeMore(text, f)
		}
		m.allowance -= max(failedAt-int(f.pos), int(f.pos)-failedAt)
		if found {
			return in.next, int(f.pos)
		}
	}
	m.allowance -= max(failedAt-start, 0) + effortOfStart
	if m.allowance < 0 {
		m.check(text, start)
	}
	return -1, 0
}

// takeLess shortens a run until what follows it can go on.
func (in *instruction) takeLess(text string, f *frame) bool {
	pos := int(f.pos)
	for pos > int(f.bound) {
		pos--
		if text[pos] >= utf8.RuneSelf {
			pos, _ = back(text, pos+1, 1)
		}
		if in.ahead[text[pos]] != 0 && pos >= int(f.bound) {
			f.pos = int32(pos)
			return true
		}
	}
	f.pos = int32(pos)
	return false
}

// takeMore lengthens a run until what follows it can go on.
func (in *instruction) takeMore(text string, f *frame) (found bool) {
	pos, left := int(f.pos), f.bound
	for ; !found && left > 0 && pos < len(text); left-- {
		if in.class.ascii[text[pos]] {
			pos++
		} else if size := in.class.sizeAt(text, pos); size > 0 {
			pos += size
		} else {
			break
		}
		found = in.ahead.at(text, pos) != 0
	}
	f.pos, f.bound = int32(pos), left
	return found
}

func back(text string, pos, count int) (_ int, ok bool) {
	for ; count > 0 && pos > 0; count-- {
		_, size := utf8.DecodeLastRuneInString(text[:pos])
		pos -= size
	}
	return pos, count == 0
}

func holds(anchor opcode, text string, pos int) bool {
	switch atEnd := pos == len(text); anchor {
	case opLineStart:
		return pos == 0 || text[pos-1] == '\n' && !atEnd
	case opLineEnd:
		return atEnd || text[pos] == '\n'
	case opTextStart:
		return pos == 0
	case opTextEnd:
		return atEnd
	case opLastLineEnd:
		return atEnd || text[pos:] == "\n"
	default:
		before, _ := utf8.DecodeLastRuneInString(text[:pos])
		after, _ := utf8.DecodeRuneInString(text[pos:])
		return general.IsWordChar(before) != general.IsWordChar(after) == (anchor == opBoundary)
	}
}
