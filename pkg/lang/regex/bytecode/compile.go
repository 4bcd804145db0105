package bytecode

import (
	"errors"
	"math"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/lang/regex/syntax"
)

// Counted repeats of groups are written out, so a short pattern can ask for a long program.
const maxInstructions = 1 << 15

const unbounded = math.MaxInt32

// compiler works from a pattern's end to its start: each part is given what follows it, and returns its own entry.
type compiler struct {
	code      []instruction
	classes   map[*syntax.Range]*class
	registers int32
	err       error
}

// Compile returns a tree's program, or says what in it only the general engine can match.
func Compile(tree *syntax.Tree) (*Program, error) {
	c := compiler{classes: map[*syntax.Range]*class{}, registers: 1}
	entry := c.node(tree.Root, c.emit(instruction{op: opMatch}))
	if c.err != nil {
		return nil, c.err
	}
	p := &Program{code: c.code, entry: entry, noSpans: slices.Repeat([]int32{-1}, 2*len(tree.Names)), registers: int(c.registers)}
	p.outline = sync.OnceValue(func() *outline { return newOutline(tree.Root) })
	if op := p.code[entry].op; op == opTextStart || op == opLineStart {
		p.anchor = op
	}
	for i := range p.code {
		if p.code[i].op == opNotPrev {
			p.lookedBackAt = append(p.lookedBackAt, p.code[i].class)
		}
	}
	p.lookAhead()
	return p, nil
}

func (c *compiler) emit(in instruction) int32 {
	if len(c.code) == maxInstructions {
		return c.refuse("repeats that are too long to write out")
	}
	c.code = append(c.code, in)
	return int32(len(c.code) - 1)
}

func (c *compiler) refuse(construct string) int32 {
	if c.err == nil {
		c.err = errors.New("the pattern has " + construct)
	}
	return 0
}

func (c *compiler) node(node syntax.Node, next int32) int32 {
	if c.err != nil {
		return 0
	}
	switch n := node.(type) {
	case syntax.Set:
		return c.set(n, next)
	case syntax.Sequence:
		for _, part := range slices.Backward(n) {
			next = c.node(part, next)
		}
		return next
	case syntax.Choice:
		return c.choice(n, func(branch syntax.Node) int32 { return c.node(branch, next) })
	case syntax.Anchor:
		return c.emit(instruction{op: anchorOpcodes[n], next: next})
	case *syntax.Repeat:
		return c.repeat(n, next)
	case *syntax.Capture:
		return c.save(2*n.Number, c.node(n.Body, c.save(2*n.Number+1, next)))
	case *syntax.Atomic:
		return c.marked(instruction{op: opCut, next: next}, func(end int32) int32 { return c.node(n.Body, end) })
	case *syntax.Look:
		return c.look(n, next)
	default:
		return c.refuse("a back-reference")
	}
}

// set joins a single character to the text that follows it.
func (c *compiler) set(set syntax.Set, next int32) int32 {
	// U+FFFD also stands for each byte that is not UTF-8.
	if len(set) != 1 || set[0].Lo != set[0].Hi || set[0].Lo == utf8.RuneError || !utf8.ValidRune(set[0].Lo) {
		return c.emit(instruction{op: opChar, class: c.class(set), next: next})
	}
	in := instruction{op: opText, text: string(set[0].Lo), next: next}
	if after := c.code[next]; after.text != "" && after.save == 0 && len(after.text) < 64 {
		in.text, in.next = in.text+after.text, after.next
	}
	if len(in.text) == 1 {
		in.op = opByte
	}
	return c.emit(in)
}

// class is made once for a set that a repeat writes out many times.
func (c *compiler) class(set syntax.Set) *class {
	if len(set) == 0 {
		return newClass(set)
	}
	if c.classes[&set[0]] == nil {
		c.classes[&set[0]] = newClass(set)
	}
	return c.classes[&set[0]]
}

// save rides on a copy of the next instruction where it can, which spares a step.
func (c *compiler) save(slot int, next int32) int32 {
	in := c.code[next]
	if in.save != 0 || in.op == opChoose && in.next == in.other { // a loop's choice is filled in after its body
		in = instruction{op: opSave, next: next}
	}
	in.save = int32(slot)
	return c.emit(in)
}

func (c *compiler) choice(branches syntax.Choice, compile func(syntax.Node) int32) int32 {
	entry := compile(branches[len(branches)-1])
	for _, branch := range slices.Backward(branches[:len(branches)-1]) {
		entry = c.emit(instruction{op: opChoose, next: compile(branch), other: entry})
	}
	return entry
}

func (c *compiler) repeat(n *syntax.Repeat, next int32) int32 {
	if set, ok := n.Body.(syntax.Set); ok {
		in := instruction{op: opGreedy, class: c.class(set), min: int32(n.Min), max: int32(n.Max), next: next}
		if n.Max == syntax.Unbounded {
			in.max = unbounded
		}
		if n.Lazy {
			in.op = opLazy
		}
		return c.emit(in)
	}
	if least, _ := length(n.Body); least == 0 && n.Max != 0 && n.Max != 1 {
		return c.refuse("a repeat of what may be empty") // engines differ on when such a loop ends
	}
	again := func(body int32) instruction {
		if n.Lazy {
			return instruction{op: opChoose, next: next, other: body}
		}
		return instruction{op: opChoose, next: body, other: next}
	}
	entry, required := next, n.Min
	if n.Max == syntax.Unbounded {
		loop := c.emit(instruction{op: opChoose})
		body := c.node(n.Body, loop)
		c.code[loop], entry = again(body), loop
		if required > 0 {
			entry, required = body, required-1
		}
	}
	for range n.Max - n.Min {
		entry = c.emit(again(c.node(n.Body, entry)))
	}
	for range required {
		entry = c.node(n.Body, entry)
	}
	return entry
}

// marked puts a body between a mark and the instruction that uses it.
func (c *compiler) marked(end instruction, body func(end int32) int32) int32 {
	end.register = c.registers
	c.registers++
	return c.emit(instruction{op: opMark, register: end.register, next: body(c.emit(end))})
}

func (c *compiler) look(n *syntax.Look, next int32) int32 {
	if set, ok := n.Body.(syntax.Set); ok && n.Negated {
		in := instruction{op: opNotNext, class: c.class(set), next: next}
		if n.Behind {
			in.op = opNotPrev
		}
		return c.emit(in)
	}
	body := func(end int32) int32 {
		if n.Behind {
			return c.behind(n.Body, end)
		}
		return c.node(n.Body, end)
	}
	if !n.Negated {
		return c.marked(instruction{op: opRewind, next: next}, body)
	}
	return c.marked(instruction{op: opRefute}, func(end int32) int32 {
		return c.emit(instruction{op: opChoose, next: body(end), other: next, refutes: true})
	})
}

// behind steps back by each branch's length, and matches forwards from there.
func (c *compiler) behind(body syntax.Node, end int32) int32 {
	branches, ok := body.(syntax.Choice)
	if !ok {
		branches = syntax.Choice{body}
	}
	return c.choice(branches, func(branch syntax.Node) int32 {
		count, isPlain := length(branch)
		if !isPlain {
			return c.refuse("a lookbehind that captures, or has no fixed length")
		}
		return c.emit(instruction{op: opBack, min: int32(count), next: c.node(branch, end)})
	})
}

// length returns the fewest characters that a node takes, and whether it always takes just so many and captures nothing.
func length(node syntax.Node) (least int, isPlain bool) {
	switch n := node.(type) {
	case syntax.Set:
		return 1, true
	case syntax.Anchor:
		return 0, true
	case syntax.Sequence:
		isPlain = true
		for _, part := range n {
			count, plain := length(part)
			least, isPlain = min(least+count, unbounded), isPlain && plain
		}
	case syntax.Choice:
		least, isPlain = length(n[0])
		for _, branch := range n[1:] {
			count, plain := length(branch)
			least, isPlain = min(least, count), isPlain && plain && count == least
		}
	case *syntax.Repeat:
		count, plain := length(n.Body)
		least, isPlain = min(count*n.Min, unbounded), plain && n.Min == n.Max
	case *syntax.Capture:
		least, _ = length(n.Body)
	case *syntax.Atomic:
		least, _ = length(n.Body)
	}
	return least, isPlain
}
