package condition

import (
	"github.com/numastash/numastash/pkg/event"
)

const maxNesting = 256

type parser struct {
	scanner
	literals *event.Arena // never recycled
	depth    int
	rules    *typeRules
}

type connective uint8

const (
	or connective = iota
	xor
	and
	nand
)

// The connectives, from the loosest to the tightest.
var precedence = [][]connective{{or}, {xor}, {and, nand}}

var symbols = [...][]string{or: {"or", "||"}, xor: {"xor"}, and: {"and", "&&"}, nand: {"nand"}}

// link is a connective and what stands to its right.
type link struct {
	connective
	right test
}

func (p *parser) expression(level int) test {
	if level == len(precedence) {
		return p.term()
	}
	first := p.expression(level + 1)
	var links []link
	for c, found := p.connective(level); found; c, found = p.connective(level) {
		links = append(links, link{c, p.expression(level + 1)})
	}
	if links == nil {
		return first
	}
	return func(e *event.Event) (bool, error) {
		holds, err := first(e)
		for i := 0; i < len(links) && err == nil; i++ {
			holds, err = links[i].apply(holds, e)
		}
		return holds && err == nil, err
	}
}

func (p *parser) connective(level int) (connective, bool) {
	for _, c := range precedence[level] {
		if p.take(symbols[c]...) {
			return c, true
		}
	}
	return 0, false
}

// apply tests the right side only where the left does not decide.
func (l link) apply(left bool, e *event.Event) (bool, error) {
	if l.connective != xor && left == (l.connective == or) {
		return l.connective != and, nil
	}
	right, err := l.right(e)
	if l.connective == xor || l.connective == nand {
		return left != right, err
	}
	return right, err
}

func (p *parser) term() test {
	defer func() { p.depth-- }()
	p.depth++
	if p.depth > maxNesting {
		p.failAt(p.at, "nested too deeply: the limit is %d levels", maxNesting)
		return nil
	}
	switch {
	case p.take("!", "not"):
		return negate(p.term())
	case p.take("("):
		return p.group(p.rules)
	case p.takeAdjacent(logstashGroup):
		return p.group(&logstashRules)
	default:
		return p.predicate()
	}
}

// group reads on from after an opening parenthesis.
func (p *parser) group(rules *typeRules) test {
	outer := p.rules
	p.rules = rules
	inner := p.expression(0)
	p.rules = outer
	p.require(")")
	return inner
}

func negate(inner test) test {
	return func(e *event.Event) (bool, error) {
		holds, err := inner(e)
		return !holds && err == nil, err
	}
}
