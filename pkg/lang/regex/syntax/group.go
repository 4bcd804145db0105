package syntax

import (
	"slices"
	"strconv"
	"strings"
)

// reference is a back-reference whose group may be yet to come.
type reference struct {
	node   *Backref
	name   string
	number int
	start  int
}

// group reads what follows an opening parenthesis.
func (p *parser) group(start int) Node {
	switch {
	case !p.take("?"):
		return p.capture(start, "")
	case p.take(":"):
		return p.body(start)
	case p.take(">"):
		return &Atomic{Body: p.body(start)}
	case p.sees("="), p.sees("!"), p.sees("<="), p.sees("<!"):
		behind := p.take("<")
		negated := p.next() == '!'
		return &Look{Body: p.body(start), Behind: behind, Negated: negated}
	case p.take("<"), p.take("P<"):
		return p.capture(start, p.name(start, "a group", ">"))
	case p.take("'"):
		return p.capture(start, p.name(start, "a group", "'"))
	case p.sees("~"):
		p.unsupported(start, "the absence operator (?~…)")
	case p.sees("("):
		p.unsupported(start, "a conditional group (?(…)…)")
	case p.sees("#"):
		p.failAt(start, "a comment is not closed")
	}
	return p.flagGroup(start)
}

func (p *parser) body(start int) Node {
	defer p.nest(start)()
	body := p.choice()
	if !p.take(")") {
		p.failAt(start, `a ( is not closed; the character itself is \(`)
	}
	return body
}

// flagGroup reads (?i:…), or (?i), which takes in all that is left of the group around it:
// a(?i)b|c is a(?i:b|c).
func (p *parser) flagGroup(start int) Node {
	outer := p.flags
	defer func() { p.flags = outer }()
	for on := true; !p.done(); {
		switch flag := p.next(); flag {
		case '-':
			on = false
		case 'i':
			p.ignoreCase = on
		case 'm':
			p.dotAll = on
		case 'x':
			p.extended = on
		case ':':
			return p.body(start)
		case ')':
			defer p.nest(start)()
			return p.choice()
		case 's':
			p.failAt(start, "there is no flag s; (?m) makes a dot match a newline")
		default:
			p.unsupported(start, "the group or flag (?"+string(flag))
		}
	}
	p.failAt(start, "a ( is not closed")
	return nil
}

// name reads that of a group or a back-reference.
func (p *parser) name(start int, owner, end string) string {
	name, closed := p.takeUpTo(end)
	if !closed || name == "" {
		p.failAt(start, "%s's name is empty or not closed", owner)
	}
	return name
}

func (p *parser) capture(start int, name string) Node {
	p.groups++
	if name == "" && !p.capturesUnnamed {
		return p.body(start)
	}
	number := len(p.names)
	p.names = append(p.names, name)
	return &Capture{Body: p.body(start), Number: number}
}

// backref makes a reference to a name, a number or, as in \k<-1>, a group counted back from here.
func (p *parser) backref(start int, target string) Node {
	ref := reference{node: &Backref{IgnoreCase: p.ignoreCase}, start: start}
	var err error
	if ref.number, err = strconv.Atoi(target); err != nil {
		ref.name, ref.number = target, 0
	} else if strings.HasPrefix(target, "-") {
		ref.number += p.groups + 1
	}
	p.refs = append(p.refs, ref)
	return ref.node
}

// resolveBackrefs is called once all groups are known.
func (p *parser) resolveBackrefs() {
	numbers := map[string][]int{}
	for number, name := range slices.Backward(p.names) { // the last of a name is tried first
		numbers[name] = append(numbers[name], number)
	}
	for _, ref := range p.refs {
		switch {
		case ref.name != "":
			ref.node.Numbers = numbers[ref.name]
		case p.groups > 0 && !p.capturesUnnamed:
			p.failAt(ref.start, `a pattern with named groups refers to them as \k<name>, not by number`)
		case ref.number > 0 && ref.number < len(p.names):
			ref.node.Numbers = []int{ref.number}
		}
		if ref.node.Numbers == nil {
			p.failAt(ref.start, "a back-reference names no group")
		}
		p.spend(ref.start, len(ref.node.Numbers))
	}
}
