package syntax

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Regexp2 prints the tree for dlclark/regexp2, without options. Captures keep their numbers.
func (t *Tree) Regexp2() string {
	var p printer
	p.node(t.Root)
	return p.String()
}

// RE2 prints the tree for Go's regexp, or names a construct that it lacks. Each capture
// keeps its number, and has it as its name too.
//
// Two anchors mean a little less there: \b knows only ASCII words, and ^ matches after the
// text's final newline too.
func (t *Tree) RE2() (string, error) {
	p := printer{re2: true}
	p.node(t.Root)
	if p.beyondRE2 != "" {
		return "", fmt.Errorf("RE2 has no %s", p.beyondRE2)
	}
	return p.String(), nil
}

// printer writes only what both engines read alike, or what it has noted in beyondRE2.
type printer struct {
	strings.Builder
	re2       bool
	beyondRE2 string
}

func (p *printer) node(node Node) {
	switch n := node.(type) {
	case Set:
		p.set(n)
	case Sequence:
		for _, part := range n {
			p.node(part)
		}
	case Choice:
		separator := "(?:"
		for _, branch := range n {
			p.WriteString(separator)
			p.node(branch)
			separator = "|"
		}
		p.WriteByte(')')
	case Anchor:
		p.anchor(n)
	case *Repeat:
		p.repeat(n)
	case *Capture:
		if p.re2 {
			p.group("(?P<"+strconv.Itoa(n.Number)+">", n.Body)
		} else {
			p.group("(", n.Body)
		}
	case *Atomic:
		p.beyondRE2 = `atomic group (?>…), possessive repeat such as a++, or \R`
		p.group("(?>", n.Body)
	case *Look:
		p.look(n)
	case *Backref:
		p.backref(n)
	}
}

func (p *printer) group(opening string, body Node) {
	p.WriteString(opening)
	p.node(body)
	p.WriteByte(')')
}

func (p *printer) repeat(n *Repeat) {
	switch n.Body.(type) {
	case Set, Choice, *Capture:
		p.node(n.Body)
	default:
		p.WriteString("(?:")
		p.node(n.Body)
		if !p.re2 {
			// This always holds. It keeps regexp2 from folding a repeat of a repeat into one, which can change the match.
			p.WriteString(`(?!\b\B)`)
		}
		p.WriteByte(')')
	}
	if n.Max == Unbounded {
		fmt.Fprintf(p, "{%d,}", n.Min)
	} else {
		fmt.Fprintf(p, "{%d,%d}", n.Min, n.Max)
	}
	if n.Lazy {
		p.WriteByte('?')
	}
}

func (p *printer) look(n *Look) {
	opening, name := "(?", "lookahead"
	if n.Behind {
		opening, name = "(?<", "lookbehind"
	}
	if n.Negated {
		opening += "!"
	} else {
		opening += "="
	}
	p.beyondRE2 = name + " " + opening + "…)"
	p.group(opening, n.Body)
}

func (p *printer) backref(n *Backref) {
	p.beyondRE2 = `back-reference such as \1 or \k<name>`
	separator := "(?>(?:"
	if n.IgnoreCase {
		separator = "(?>(?i:"
	}
	for _, number := range n.Numbers {
		fmt.Fprintf(p, `%s\k<%d>`, separator, number)
		separator = "|"
	}
	p.WriteString("))")
}

var anchorTexts = [...]string{
	LineStart: `(?m:^)`, LineEnd: `(?m:$)`, TextStart: `\A`, TextEnd: `\z`, LastLineEnd: `\Z`, WordBoundary: `\b`, NotWordBoundary: `\B`,
}

func (p *printer) anchor(a Anchor) {
	p.WriteString(anchorTexts[a])
	if a == LineStart && !p.re2 {
		p.WriteString(`(?!\z(?<=\n))`)
	}
	if a == LastLineEnd {
		p.beyondRE2 = `anchor \Z`
	}
}

func (p *printer) set(s Set) {
	rest := s.negate()
	switch {
	case len(rest) == 0:
		p.WriteString("(?s:.)")
	case len(s) == 1 && s[0].Lo == s[0].Hi:
		p.char(s[0].Lo)
	case len(s) == 0 || s[len(s)-1].Hi == unicode.MaxRune:
		p.ranges("[^", rest)
	default:
		p.ranges("[", s)
	}
}

func (p *printer) ranges(opening string, s Set) {
	p.WriteString(opening)
	for _, r := range s {
		p.char(r.Lo)
		if r.Hi > r.Lo {
			p.WriteByte('-')
			p.char(r.Hi)
		}
	}
	p.WriteByte(']')
}

func (p *printer) char(r rune) {
	if r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
		p.WriteRune(r)
	} else {
		fmt.Fprintf(p, `\x{%X}`, r)
	}
}
