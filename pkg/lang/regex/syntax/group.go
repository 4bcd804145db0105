package syntax

import (
	"slices"
	"strconv"
	"strings"
)

// group is a pair of parentheses that may capture.
type group struct {
	capture *Capture
	name    string
}

// reference is a back-reference whose group may be yet to come.
type reference struct {
	node   *Backref
	name   string
	number int
	start  int
}

// group reads what follows an opening parenthesis.
func (p *parser) group(start int) (Node, error) {
	switch {
	case !p.take("?"):
		return p.capture(start, "")
	case p.take(":"):
		return p.body(start)
	case p.take(">"):
		body, err := p.body(start)
		return &Atomic{Body: body}, err
	case p.sees("="), p.sees("!"), p.sees("<="), p.sees("<!"):
		behind := p.take("<")
		negated := p.next() == '!'
		body, err := p.body(start)
		return &Look{Body: body, Behind: behind, Negated: negated}, err
	case p.take("<"), p.take("P<"):
		return p.namedCapture(start, ">")
	case p.take("'"):
		return p.namedCapture(start, "'")
	case p.sees("~"):
		return nil, p.unsupported(start, "the absence operator (?~…)")
	case p.sees("("):
		return nil, p.unsupported(start, "a conditional group (?(…)…)")
	case p.sees("#"):
		return nil, p.errorAt(start, "a comment is not closed")
	default:
		return p.flagGroup(start)
	}
}

func (p *parser) body(start int) (Node, error) {
	body, err := p.nested(start)
	if err == nil && !p.take(")") {
		err = p.errorAt(start, `a ( is not closed; the character itself is \(`)
	}
	return body, err
}

func (p *parser) nested(start int) (Node, error) {
	if p.depth == MaxDepth {
		return nil, p.tooDeep(start)
	}
	p.depth++
	defer func() { p.depth-- }()
	return p.choice()
}

// flagGroup reads (?i:…), or (?i), which takes in all that is left of the group around it:
// a(?i)b|c is a(?i:b|c).
func (p *parser) flagGroup(start int) (Node, error) {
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
			return p.nested(start)
		case 's':
			return nil, p.errorAt(start, "there is no flag s; (?m) makes a dot match a newline")
		default:
			return nil, p.unsupported(start, "the group or flag (?"+string(flag))
		}
	}
	return nil, p.errorAt(start, "a ( is not closed")
}

func (p *parser) namedCapture(start int, end string) (Node, error) {
	name, closed := p.takeUpTo(end)
	if !closed || name == "" {
		return nil, p.errorAt(start, "a group's name is empty or not closed")
	}
	return p.capture(start, name)
}

func (p *parser) capture(start int, name string) (_ Node, err error) {
	capture := &Capture{}
	p.groups = append(p.groups, group{capture, name})
	capture.Body, err = p.body(start)
	return capture, err
}

// backref makes a reference to a name, a number or, as in \k<-1>, a group counted back from here.
func (p *parser) backref(start int, target string) Node {
	ref := reference{node: &Backref{IgnoreCase: p.ignoreCase}, start: start}
	var err error
	if ref.number, err = strconv.Atoi(target); err != nil {
		ref.name, ref.number = target, 0
	} else if strings.HasPrefix(target, "-") {
		ref.number += len(p.groups) + 1
	}
	p.refs = append(p.refs, ref)
	return ref.node
}

// numberCaptures finishes the tree. Once one group has a name, those without do not capture.
func (p *parser) numberCaptures(root Node) (*Tree, error) {
	named := slices.ContainsFunc(p.groups, func(g group) bool { return g.name != "" })
	tree := &Tree{Names: []string{""}}
	numbers := map[string][]int{}
	for _, g := range p.groups {
		if g.name != "" || !named {
			g.capture.Number = len(tree.Names)
			tree.Names = append(tree.Names, g.name)
			numbers[g.name] = append(numbers[g.name], g.capture.Number)
		}
	}
	for _, sameName := range numbers {
		slices.Reverse(sameName) // the last is tried first
	}
	for _, ref := range p.refs {
		switch {
		case ref.name != "":
			ref.node.Numbers = numbers[ref.name]
		case named:
			return nil, p.errorAt(ref.start, `a pattern with named groups refers to them as \k<name>, not by number`)
		case ref.number > 0 && ref.number < len(tree.Names):
			ref.node.Numbers = []int{ref.number}
		}
		if ref.node.Numbers == nil {
			return nil, p.errorAt(ref.start, "a back-reference names no group")
		}
		if err := p.spend(ref.start, len(ref.node.Numbers)); err != nil {
			return nil, err
		}
	}
	tree.Root = withoutUnnumbered(root)
	return tree, nil
}

func withoutUnnumbered(node Node) Node {
	each := func(nodes []Node) {
		for i := range nodes {
			nodes[i] = withoutUnnumbered(nodes[i])
		}
	}
	switch n := node.(type) {
	case Sequence:
		each(n)
	case Choice:
		each(n)
	case *Repeat:
		n.Body = withoutUnnumbered(n.Body)
	case *Atomic:
		n.Body = withoutUnnumbered(n.Body)
	case *Look:
		n.Body = withoutUnnumbered(n.Body)
	case *Capture:
		if n.Body = withoutUnnumbered(n.Body); n.Number == 0 {
			return n.Body
		}
	}
	return node
}
