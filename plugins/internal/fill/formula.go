package fill

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"
	"sync"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/convert"
)

// formula computes in fractions, so nothing is rounded before the result. The caller may change that fraction.
type formula func(*event.Event) (*big.Rat, error)

func (f formula) value(e *event.Event) (*event.Value, error) {
	result, err := f(e)
	if err != nil {
		return nil, err
	}
	places, _ := result.FloatPrec()
	return e.NewNumber(convert.FormatRat(result, places)), nil
}

var operandPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:((?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)|([%#]\{[^}]+\})|(?:\[[^\[\]]+\])+|[\pL_@][\pL\d_@.]*)`)
})

type parser struct {
	rest string
	err  error
}

func parseFormula(text string) (formula, error) {
	p := parser{rest: strings.TrimSpace(text)}
	f := p.sum()
	if p.rest != "" {
		p.expected("one of + - * /")
	}
	return f, p.err
}

func (p *parser) expected(what string) {
	if p.err == nil && p.rest == "" {
		p.err = fmt.Errorf("the formula ends where it needs %s", what)
	} else if p.err == nil {
		p.err = fmt.Errorf("the formula needs %s at %.20q", what, p.rest)
	}
	p.rest = ""
}

// take returns the next character if it is one of the signs, and else 0.
func (p *parser) take(signs string) (sign byte) {
	if p.rest != "" && strings.IndexByte(signs, p.rest[0]) >= 0 {
		sign, p.rest = p.rest[0], strings.TrimSpace(p.rest[1:])
	}
	return sign
}

func (p *parser) sum() formula {
	return p.series("+-", func() formula { return p.series("*/", p.factor) })
}

func (p *parser) series(signs string, next func() formula) formula {
	f := next()
	for sign := p.take(signs); sign != 0; sign = p.take(signs) {
		f = operation(f, sign, next())
	}
	return f
}

func (p *parser) factor() formula {
	switch sign := p.take("(+-"); sign {
	case 0:
		return p.operand()
	case '(':
		inner := p.sum()
		if p.take(")") == 0 {
			p.expected("a )")
		}
		return inner
	default:
		return operation(constant(new(big.Rat)), sign, p.factor())
	}
}

func (p *parser) operand() formula {
	groups := operandPattern().FindStringSubmatch(p.rest)
	if groups == nil {
		p.expected("a number, a field or a variable")
		return nil
	}
	written, isNumber, isPlaceholder := groups[0], groups[1] != "", groups[2] != ""
	p.rest = strings.TrimSpace(p.rest[len(written):])
	if isNumber {
		number, err := fractionOf(written, written)
		p.err = errors.Join(p.err, err)
		return constant(number)
	}
	placeholder := written
	if !isPlaceholder {
		placeholder = "%{" + written + "}"
	}
	source, err := event.ParseTemplate(placeholder)
	p.err = errors.Join(p.err, err)
	return func(e *event.Event) (*big.Rat, error) {
		v, _ := source.Value(e) // nil says it as well
		if IsMissing(v) {
			return nil, fmt.Errorf("%s has no value", written)
		}
		return fractionOf(written, v.Text())
	}
}

func fractionOf(name, text string) (*big.Rat, error) {
	number, err := convert.ParseRat(text)
	if errors.Is(err, convert.ErrNoNumber) {
		return nil, fmt.Errorf("%s is not a number", name)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return number, nil
}

func constant(number *big.Rat) formula {
	return func(*event.Event) (*big.Rat, error) { return new(big.Rat).Set(number), nil }
}

var operators = map[byte]func(z, x, y *big.Rat) *big.Rat{'+': (*big.Rat).Add, '-': (*big.Rat).Sub, '*': (*big.Rat).Mul, '/': (*big.Rat).Quo}

func operation(left formula, sign byte, right formula) formula {
	operate := operators[sign]
	return func(e *event.Event) (*big.Rat, error) {
		x, err := left(e)
		if err != nil {
			return nil, err
		}
		y, err := right(e)
		if err != nil {
			return nil, err
		}
		if sign == '/' && y.Sign() == 0 {
			return nil, errors.New("the formula divides by zero")
		}
		return operate(x, x, y), nil
	}
}
