package syntax

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	escapedAnchors  = map[rune]Anchor{'A': TextStart, 'z': TextEnd, 'Z': LastLineEnd, 'b': WordBoundary, 'B': NotWordBoundary}
	escapedControls = map[rune]rune{'a': '\a', 'b': '\b', 'e': 0x1b, 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', 'v': '\v'}
	refusedEscapes  = map[rune]string{
		'G': `the search's start \G`,
		'K': `the match's restart \K`,
		'Q': `quoting with \Q…\E`,
		'X': `the grapheme cluster \X`,
	}

	numberSyntax    = regexp.MustCompile(`^[1-9][0-9]*`)
	byteSyntax      = regexp.MustCompile(`^(?:x[[:xdigit:]]{1,2}|[0-7]{1,3})`)
	codePointSyntax = regexp.MustCompile(`^(?:u([[:xdigit:]]{4})|[ux]\{([[:xdigit:]]{1,6})\})`)
	controlSyntax   = regexp.MustCompile(`^(?:c|C-)[@-\[\]-_a-z]`)
)

// escape reads what follows a backslash outside a class.
func (p *parser) escape(start int) Node {
	letter, _ := utf8.DecodeRuneInString(p.rest())
	if anchor, found := escapedAnchors[letter]; found {
		p.next()
		return anchor
	}
	if construct, found := refusedEscapes[letter]; found {
		p.unsupported(start, construct)
	}
	// \12 is a character in octal unless twelve groups have opened.
	if digits := numberSyntax.FindString(p.rest()); digits != "" {
		if number, _ := strconv.Atoi(digits); number <= max(9, p.groups) {
			p.at += len(digits)
			return p.backref(start, digits)
		}
	}
	switch {
	case p.take("R"):
		return &Atomic{Body: Choice{Sequence{char('\r'), char('\n')}, lineBreaks}}
	case p.sees("g<"), p.sees("g'"):
		p.unsupported(start, `the call of a group \g<…>`)
	case p.take("k<"):
		return p.backref(start, p.name(start, "a back-reference", ">"))
	case p.take("k'"):
		return p.backref(start, p.name(start, "a back-reference", "'"))
	}
	if set, found := p.escapedSet(start); found {
		return set
	}
	return p.cased(char(p.escapedChar(start)))
}

// escapedSet reads an escape such as \d or \p{Greek}, if that is what follows the backslash.
func (p *parser) escapedSet(start int) (_ Set, found bool) {
	letter, _ := utf8.DecodeRuneInString(p.rest())
	negated := unicode.IsUpper(letter)
	if set, found := shorthands[unicode.ToLower(letter)]; found {
		p.next()
		return p.finishSet(start, set, negated), true
	}
	if !p.take("p{") && !p.take("P{") {
		return nil, false
	}
	negated = negated != p.take("^")
	name, closed := p.takeUpTo("}")
	set, known := property(name)
	if !closed || !known {
		p.unsupported(start, "this character property")
	}
	return p.finishSet(start, p.cased(set), negated), true
}

// escapedChar reads an escape that stands for one character. As in Ruby, a letter without
// a meaning stands for itself.
func (p *parser) escapedChar(start int) rune {
	if byteSyntax.MatchString(p.rest()) {
		return p.escapedBytes(start)
	}
	if parts := codePointSyntax.FindStringSubmatch(p.rest()); parts != nil {
		p.at += len(parts[0])
		code, err := strconv.ParseInt(parts[1]+parts[2], 16, 32)
		if err != nil || !utf8.ValidRune(rune(code)) {
			p.failAt(start, "no character has this code")
		}
		return rune(code)
	}
	if control := controlSyntax.FindString(p.rest()); control != "" {
		p.at += len(control)
		return rune(control[len(control)-1] & 0x1f)
	}
	if p.done() {
		p.failAt(start, `the pattern ends in a backslash; the character itself is \\`)
	}
	r := p.next()
	if control, found := escapedControls[r]; found {
		return control
	}
	if strings.ContainsRune("uxcCM", r) {
		p.failAt(start, `\%c is not followed by one character's code, as in \x1B, \u00E9 or \cA`, r)
	}
	return r
}

// escapedBytes reads \xHH or \OOO, and as many more as one character of UTF-8 needs.
func (p *parser) escapedBytes(start int) rune {
	var encoded []byte
	for more := true; more; more = !utf8.FullRune(encoded) && p.take(`\`) {
		escape := byteSyntax.FindString(p.rest())
		p.at += len(escape)
		digits, isHex := strings.CutPrefix(escape, "x")
		base := 8
		if isHex {
			base = 16
		}
		b, err := strconv.ParseUint(digits, base, 8)
		if err != nil {
			break
		}
		encoded = append(encoded, byte(b))
	}
	if len(encoded) == 0 || !utf8.Valid(encoded) {
		p.failAt(start, `these bytes are not UTF-8; \uFFFD matches any byte that is not`)
	}
	r, _ := utf8.DecodeRune(encoded)
	return r
}

// spend counts towards the limit on what short escapes may stand for.
func (p *parser) spend(start, ranges int) {
	p.ranges += ranges
	if p.ranges > maxRanges {
		p.failAt(start, "the pattern is too large: it is over the limit of %d character ranges and references", maxRanges)
	}
}
