package syntax

import "regexp"

// class reads what follows an opening bracket.
func (p *parser) class(start int) (Set, error) {
	if p.depth == MaxDepth {
		return nil, p.tooDeep(start)
	}
	p.depth++
	defer func() { p.depth-- }()

	negated := p.take("^")
	set, err := p.classOperand(start, true)
	for err == nil && p.take("&&") {
		var operand Set
		if operand, err = p.classOperand(start, false); err == nil {
			set, err = set.intersect(operand), p.spend(start, len(set))
		}
	}
	if err != nil {
		return nil, err
	}
	p.take("]")
	if negated {
		set = set.negate()
	}
	return set, p.spend(start, len(set))
}

// classOperand reads members up to && or the closing bracket. A ] that comes first is a member.
func (p *parser) classOperand(start int, first bool) (Set, error) {
	var members []Set
	for ; !p.sees("&&") && (first || !p.sees("]")); first = false {
		if p.done() {
			return nil, p.errorAt(start, `a [ is not closed; the character itself is \[`)
		}
		member, err := p.classMember()
		if err != nil {
			return nil, err
		}
		members = append(members, member)
	}
	if members == nil {
		return nil, p.errorAt(start, "&& needs characters on both sides")
	}
	return union(members...), nil
}

func (p *parser) classMember() (Set, error) {
	start := p.at
	lo, set, isSet, err := p.classAtom()
	if isSet || err != nil {
		return set, err
	}
	hi := lo
	if !p.sees("-]") && !p.sees("-&&") && p.take("-") && !p.done() {
		if hi, _, isSet, err = p.classAtom(); err != nil {
			return nil, err
		}
		if isSet || hi < lo {
			return nil, p.errorAt(start, `a range must go from one character up to another; a hyphen itself is \-`)
		}
	}
	set = p.cased(Set{{lo, hi}})
	return set, p.spend(start, len(set)-1)
}

var posixSyntax = regexp.MustCompile(`^\[:(\^?)([a-zA-Z]+):\]`)

// classAtom reads one character, or one set.
func (p *parser) classAtom() (r rune, set Set, isSet bool, err error) {
	start := p.at
	if parts := posixSyntax.FindStringSubmatch(p.rest()); parts != nil {
		p.at += len(parts[0])
		if set, isSet = posixClasses()[parts[2]]; !isSet {
			return 0, nil, true, p.errorAt(start, "there is no POSIX class %.24s", parts[2])
		}
		if set = p.cased(set); parts[1] != "" {
			set = set.negate()
		}
		return 0, set, true, p.spend(start, len(set))
	}
	switch r = p.next(); r {
	case '[':
		set, err = p.class(start)
		return 0, set, true, err
	case '\\':
		if set, isSet, err = p.escapedSet(start); !isSet {
			r, err = p.escapedChar(start)
		}
	}
	return r, set, isSet, err
}
