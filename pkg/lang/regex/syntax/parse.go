package syntax

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// The limits of a pattern.
const (
	MaxBytes  = 1 << 18
	MaxDepth  = 256
	MaxRepeat = 100_000
	// A few bytes such as \p{L} stand for hundreds of ranges.
	maxRanges = 1 << 18
)

type flags struct {
	dotAll, ignoreCase, extended bool
}

// parser keeps the first error and then stands at the end, so its callers need not check.
type parser struct {
	flags
	pattern string
	at      int
	depth   int
	ranges  int
	groups  int      // those that have opened, whether they capture or not
	names   []string // as in a [Tree]
	refs    []reference
	err     error
	// capturesUnnamed is for a pattern in which no group has a name.
	capturesUnnamed bool
}

// Parse reads a pattern. With dotAll it starts as if under Ruby's (?m): a dot matches a newline.
func Parse(pattern string, dotAll bool) (*Tree, error) {
	if len(pattern) > MaxBytes {
		return nil, fmt.Errorf("the pattern is longer than the limit of %d bytes", MaxBytes)
	}
	if !utf8.ValidString(pattern) {
		return nil, errors.New("the pattern is not UTF-8")
	}
	p := &parser{pattern: pattern, flags: flags{dotAll: dotAll}, names: []string{""}}
	root := p.choice()
	if p.groups > 0 && len(p.names) == 1 { // only once a group has a name do those without one not capture
		p = &parser{pattern: pattern, flags: flags{dotAll: dotAll}, names: []string{""}, capturesUnnamed: true}
		root = p.choice()
	}
	if !p.done() {
		p.failAt(p.at, `a ) closes no group; the character itself is \)`)
	}
	p.resolveBackrefs()
	return &Tree{root, p.names}, p.err
}

func (p *parser) choice() Node {
	choice := Choice{p.sequence()}
	for p.take("|") {
		choice = append(choice, p.sequence())
	}
	if len(choice) == 1 {
		return choice[0]
	}
	return choice
}

func (p *parser) sequence() Node {
	var sequence Sequence
	for p.skipComments(); !p.done() && !p.sees("|") && !p.sees(")"); p.skipComments() {
		sequence = append(sequence, p.repeats(p.atom()))
	}
	if len(sequence) == 1 {
		return sequence[0]
	}
	return sequence
}

func (p *parser) atom() Node {
	start := p.at
	if _, isRepeat := p.quantifier(); isRepeat {
		p.failAt(start, `%[1]c has nothing to repeat; the character itself is \%[1]c`, p.pattern[start])
	}
	switch r := p.next(); r {
	case '(':
		return p.group(start)
	case '[':
		return p.class(start)
	case '\\':
		return p.escape(start)
	case '^':
		return LineStart
	case '$':
		return LineEnd
	case '.':
		if p.dotAll {
			return anyChar
		}
		return notNewline
	default:
		return p.cased(char(r))
	}
}

// repeats wraps a node in the quantifiers that follow it. There may be several: a{2}+ is (?:a{2})+.
func (p *parser) repeats(node Node) Node {
	for depth := p.depth; ; depth++ {
		p.skipComments()
		start := p.at
		q, found := p.quantifier()
		switch {
		case !found:
			return node
		case depth == MaxDepth:
			p.tooDeep(start)
		case max(q.Min, q.Max) > MaxRepeat:
			p.failAt(start, "a repeat count is over the limit of %d", MaxRepeat)
		case q.Max != Unbounded && q.Max < q.Min:
			p.failAt(start, "a repeat's counts are in the wrong order")
		}
		node = &Repeat{Body: node, Min: q.Min, Max: q.Max, Lazy: q.Lazy}
		if q.possessive {
			node = &Atomic{Body: node}
		}
	}
}

type quantifier struct {
	Repeat
	possessive bool
}

func (p *parser) quantifier() (q quantifier, found bool) {
	switch {
	case p.take("*"):
		q.Max = Unbounded
	case p.take("+"):
		q.Min, q.Max = 1, Unbounded
	case p.take("?"):
		q.Max = 1
	case p.sees("{"):
		return p.counts()
	default:
		return q, false
	}
	q.Lazy = p.take("?")
	q.possessive = !q.Lazy && p.take("+")
	return q, true
}

var countsSyntax = regexp.MustCompile(`^\{(\d*)(,?)(\d*)\}`)

// counts reads {n}, {n,}, {,m} or {n,m}. Any other brace is a plain character.
func (p *parser) counts() (q quantifier, found bool) {
	parts := countsSyntax.FindStringSubmatch(p.rest())
	if parts == nil || parts[1]+parts[3] == "" {
		return q, false
	}
	p.at += len(parts[0])
	q.Min, _ = strconv.Atoi(parts[1]) // no digits give 0, and too many the greatest int
	if parts[2] == "" {
		q.Max = q.Min
		return q, true // {n}? is not lazy but optional
	}
	q.Max, _ = strconv.Atoi(parts[3])
	if parts[3] == "" {
		q.Max = Unbounded
	}
	q.Lazy = p.take("?")
	return q, true
}

var commentSyntax = regexp.MustCompile(`^\(\?#(?s:[^)\\]|\\.)*\)`)

func (p *parser) skipComments() {
	for start := -1; p.at > start && !p.done(); {
		start = p.at
		switch {
		case p.sees("(?#"):
			p.at += len(commentSyntax.FindString(p.rest()))
		case p.extended && p.sees("#"):
			comment, _, _ := strings.Cut(p.rest(), "\n")
			p.at += len(comment)
		case p.extended && strings.IndexByte(" \t\n\r\f", p.pattern[p.at]) >= 0:
			p.at++
		}
	}
}

func (p *parser) cased(set Set) Set {
	if p.ignoreCase {
		return set.inEitherCase()
	}
	return set
}

func (p *parser) done() bool {
	return p.at == len(p.pattern)
}

func (p *parser) rest() string {
	return p.pattern[p.at:]
}

func (p *parser) sees(text string) bool {
	return strings.HasPrefix(p.rest(), text)
}

func (p *parser) take(text string) bool {
	seen := p.sees(text)
	if seen {
		p.at += len(text)
	}
	return seen
}

// takeUpTo returns the text before end, and moves past both.
func (p *parser) takeUpTo(end string) (text string, found bool) {
	if text, _, found = strings.Cut(p.rest(), end); found {
		p.at += len(text) + len(end)
	}
	return text, found
}

func (p *parser) next() rune {
	r, size := utf8.DecodeRuneInString(p.rest())
	p.at += size
	return r
}

func (p *parser) failAt(start int, format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf("at `%.24s`: %s", p.pattern[start:], fmt.Sprintf(format, args...))
	}
	p.at = len(p.pattern)
}

func (p *parser) unsupported(start int, construct string) {
	p.failAt(start, "%s is not supported", construct)
}

func (p *parser) tooDeep(start int) {
	p.failAt(start, "the pattern is nested deeper than the limit of %d", MaxDepth)
}

func (p *parser) nest(start int) (leave func()) {
	if p.depth == MaxDepth {
		p.tooDeep(start)
	}
	p.depth++
	return func() { p.depth-- }
}
