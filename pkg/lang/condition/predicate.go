package condition

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/regex"
)

const containsCall = ".contains("

func atMost(order int) bool  { return order <= 0 }
func atLeast(order int) bool { return order >= 0 }
func below(order int) bool   { return order < 0 }
func above(order int) bool   { return order > 0 }

func (p *parser) predicate() test {
	left := p.operand()
	if p.takeAdjacent(containsCall) {
		return p.containsMethod(left)
	}
	switch { // the longer symbols come first
	case p.take("<="):
		return p.rules.ordered(left, p.partner(left, p.operand()), atMost)
	case p.take(">="):
		return p.rules.ordered(left, p.partner(left, p.operand()), atLeast)
	case p.take("<"):
		return p.rules.ordered(left, p.partner(left, p.operand()), below)
	case p.take(">"):
		return p.rules.ordered(left, p.partner(left, p.operand()), above)
	case p.take("=="):
		return relate(p.rules.equal, left, p.partner(left, p.operand()))
	case p.take("!="):
		return negate(relate(p.rules.equal, left, p.partner(left, p.operand())))
	case p.take("=~"):
		return p.match(left)
	case p.take("!~"):
		return negate(p.match(left))
	case p.take("not"):
		inner := p.wordOperator(left)
		if inner == nil {
			p.expected("in, like or between")
		}
		return negate(inner)
	}
	if worded := p.wordOperator(left); worded != nil {
		return worded
	}
	// [a] == 1 or 2 would always hold.
	if left.literal != nil && left.literal.Kind() != event.Bool && p.rules == &ownRules {
		p.expected(fmt.Sprintf("an operator after %.40s", left.source))
	}
	isTrue := p.rules.isTrue
	return func(e *event.Event) (bool, error) { return isTrue(left.value(e)), nil }
}

// partner refuses [level] == ERROR, which would quietly read a field named ERROR.
func (p *parser) partner(left, right *operand) *operand {
	if p.err == nil && left.literal == nil && left.source[0] == '[' && right.literal == nil && !strings.ContainsAny(right.source, ".[") {
		p.failAt(right.offset, "write the text as %.40q, or the field as [%.40[1]s]", right.source)
	}
	return right
}

// containsMethod reads on from after .contains(, and takes a closing == false too.
func (p *parser) containsMethod(whole *operand) test {
	contained := p.rules.contains(whole, p.operand())
	p.require(")")
	differs := p.take("!=")
	if !differs && !p.take("==") {
		return contained
	}
	start := p.skipSpace()
	wanted := p.scalar()
	if wanted.Kind() != event.Bool {
		p.failAt(start, "expected true or false")
	}
	if wanted.IsTrue() == differs {
		return negate(contained)
	}
	return contained
}

// wordOperator returns nil if none comes next.
func (p *parser) wordOperator(left *operand) test {
	switch {
	case p.take("in"):
		return p.rules.contains(p.partner(left, p.collection()), left)
	case p.take("like"):
		return p.like(left)
	case p.take("between"):
		low := p.partner(left, p.operand())
		p.require("and")
		return p.between(left, low, p.partner(left, p.operand()))
	default:
		return nil
	}
}

func relate(relation func(a, b *event.Value) bool, a, b *operand) test {
	return func(e *event.Event) (bool, error) {
		return relation(a.value(e), b.value(e)), nil
	}
}

func (p *parser) between(subject, low, high *operand) test {
	from, upTo := p.rules.ordered(subject, low, atLeast), p.rules.ordered(subject, high, atMost)
	if day, ok := timeOf(high.literal); ok && len(high.literal.Text()) <= len("2006-01-02") && strings.Contains(high.source, "-") {
		nextDay := *high
		nextDay.literal = p.literals.NewTime(day.AddDate(0, 0, 1))
		if _, ok := timeOf(nextDay.literal); ok {
			upTo = p.rules.ordered(subject, &nextDay, below)
		}
	}
	return func(e *event.Event) (bool, error) {
		if holds, err := from(e); !holds {
			return false, err
		}
		return upTo(e)
	}
}

func (p *parser) match(subject *operand) test {
	var pattern string
	start := p.skipSpace()
	switch {
	case p.startsWith("/"):
		pattern = p.delimited()
	case p.startsWith(quotes):
		pattern = p.quoted()
	default:
		p.expected("a pattern, as /…/ or in quotes")
	}
	compiled, err := regex.Compile(pattern, regex.Options{Timeout: regex.DefaultTimeout})
	if err != nil {
		p.failAt(start, "%w", err)
	}
	return p.rules.onText(subject, func(text string) (bool, error) { return compiled.MatchString(text) })
}

var likeToken = regexp.MustCompile(`(?s)\\[%_]|.`)

// like is SQL's, but a pattern without % may match any part of the text, as in supOS.
func (p *parser) like(subject *operand) test {
	start := p.skipSpace()
	if !p.startsWith(quotes) {
		p.expected("a pattern in quotes")
		return p.rules.onText(subject, nil)
	}
	whole := false
	pattern := likeToken.ReplaceAllStringFunc(p.quoted(), func(token string) string {
		switch token {
		case "%":
			whole = true
			return ".*"
		case "_":
			return "."
		case `\%`, `\_`:
			return token[1:]
		default:
			return regexp.QuoteMeta(token)
		}
	})
	if whole {
		pattern = "^" + pattern + "$"
	}
	compiled, err := regexp.Compile("(?s)" + pattern)
	if err != nil {
		p.failAt(start, "%w", err)
	}
	return p.rules.onText(subject, func(text string) (bool, error) { return compiled.MatchString(text), nil })
}

func onText(subject *operand, matches func(string) (bool, error)) test {
	return func(e *event.Event) (bool, error) {
		v := subject.value(e)
		if v.Kind() <= event.Null {
			return false, nil
		}
		if !v.IsScalar() {
			return false, fmt.Errorf("%s is %s, which no pattern can match", subject.source, v.Kind())
		}
		holds, err := matches(v.Text())
		if err != nil {
			return false, fmt.Errorf("%s: %w", subject.source, err)
		}
		return holds, nil
	}
}
