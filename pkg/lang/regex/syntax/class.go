package syntax

import "regexp"

// class reads what follows an opening bracket.
func (p *parser) class(start int) Set {
	defer p.nest(start)()
	negated := p.take("^")
	set := p.classOperand(start, true)
	for p.take("&&") {
		operand := p.classOperand(start, false)
		p.spend(start, len(set))
		set = set.intersect(operand)
	}
	p.take("]")
	return p.finishSet(start, set, negated)
}

func (p *parser) finishSet(start int, set Set, negated bool) Set {
	if negated {
		set = set.negate()
	}
	p.spend(start, len(set))
	return set
}

// classOperand reads members up to && or the closing bracket. A ] that comes first is a member.
func (p *parser) classOperand(start int, first bool) Set {
	var members []Set
	for ; !p.done() && !p.sees("&&") && (first || !p.sees("]")); first = false {
		members = append(members, p.classMember())
	}
	if p.done() {
		p.failAt(start, `a [ is not closed; the character itself is \[`)
	} else if members == nil {
		p.failAt(start, "&& needs characters on both sides")
	}
	return union(members...)
}

func (p *parser) classMember() Set {
	start := p.at
	lo, set, isSet := p.classAtom()
	if isSet {
		return set
	}
	hi := lo
	if !p.sees("-]") && !p.sees("-&&") && p.take("-") && !p.done() {
		hi, _, isSet = p.classAtom()
	}
	if isSet || hi < lo {
		p.failAt(start, `a range must go from one character up to another; a hyphen itself is \-`)
	}
	set = p.cased(Set{{lo, hi}})
	p.spend(start, len(set)-1)
	return set
}

var posixSyntax = regexp.MustCompile(`^\[:(\^?)([a-zA-Z]+):\]`)

// classAtom reads one character, or one set.
func (p *parser) classAtom() (r rune, set Set, isSet bool) {
	start := p.at
	switch posix := posixSyntax.FindStringSubmatch(p.rest()); {
	case posix != nil:
		p.at += len(posix[0])
		set, known := posixClasses()[posix[2]]
		if !known {
			p.failAt(start, "there is no POSIX class %.24s", posix[2])
		}
		return 0, p.finishSet(start, p.cased(set), posix[1] != ""), true
	case p.take("["):
		return 0, p.class(start), true
	case !p.take(`\`):
		return p.next(), nil, false
	}
	if set, found := p.escapedSet(start); found {
		return 0, set, true
	}
	return p.escapedChar(start), nil, false
}
