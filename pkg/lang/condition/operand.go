package condition

import (
	"slices"
	"strconv"
	"strings"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/convert"
)

// operand is a field or a literal.
type operand struct {
	field   event.Ref
	literal *event.Value
	source  string // as written
	offset  int
}

func (o *operand) value(e *event.Event) *event.Value {
	if o.literal != nil {
		return o.literal
	}
	return e.Get(o.field)
}

const (
	quotes      = `"'`
	numberStart = "-0123456789"
)

var keywords = []string{"and", "or", "xor", "nand", "not", "in", "like", "between"}

func (p *parser) operand() *operand {
	return p.operandFrom(p.value)
}

// collection is the operand after in, where [5] is a list and not the field 5, and so is (5, 6).
func (p *parser) collection() *operand {
	return p.operandFrom(func(o *operand) {
		inner, bracketed := p.peekBrackets()
		_, isNumber := convert.ParseDecimal(inner)
		switch {
		case p.take("("):
			o.literal = p.list(")")
		case bracketed && (isNumber || inner == "true" || inner == "false" || inner == "null"):
			p.require("[")
			o.literal = p.list("]")
		default:
			p.value(o)
		}
	})
}

func (p *parser) operandFrom(read func(*operand)) *operand {
	o := &operand{offset: p.skipSpace()}
	read(o)
	o.source = p.text[o.offset:p.at]
	return o
}

func (p *parser) value(o *operand) {
	if o.literal = p.scalar(); o.literal != nil {
		return
	}
	switch name := p.peekName(); {
	case p.atList():
		p.require("[")
		o.literal = p.list("]")
	case p.startsWith("["):
		o.field = p.path(nil)
	case name != "" && !slices.Contains(keywords, strings.ToLower(name)):
		o.field = p.path([]string{p.name()})
	default:
		p.expected("a field or a value")
	}
}

// scalar returns nil if none comes next.
func (p *parser) scalar() *event.Value {
	switch start := p.skipSpace(); {
	case p.startsWith(quotes):
		return p.literals.NewString(p.quoted())
	case p.startsWith(numberStart):
		after := strings.TrimLeftFunc(p.rest(), func(r rune) bool { return isNameRune(r) || strings.ContainsRune(".+-", r) })
		p.at = len(p.text) - len(after)
		number := p.literals.NewNumber(p.text[start:p.at])
		if number == nil {
			p.failAt(start, "%.40s is not a number; a text or a date needs quotes", p.text[start:p.at])
		}
		return number
	case p.take("true"):
		return p.literals.NewBool(true)
	case p.take("false"):
		return p.literals.NewBool(false)
	case p.take("null"):
		return p.literals.NewNull()
	default:
		return nil
	}
}

// peekBrackets returns what is inside the brackets that come next, if any do.
func (p *parser) peekBrackets() (inner string, found bool) {
	if !p.startsWith("[") {
		return "", false
	}
	inner, _, _ = strings.Cut(p.rest()[1:], "]")
	return strings.TrimSpace(inner), true
}

// atList distinguishes [], ["a"] and [1, 2] from a field.
func (p *parser) atList() bool {
	inner, bracketed := p.peekBrackets()
	return bracketed && (inner == "" || strings.IndexByte(quotes, inner[0]) >= 0 || strings.Contains(inner, ","))
}

func (p *parser) list(closing string) *event.Value {
	list := p.literals.NewArray()
	for p.err == nil && !p.take(closing) {
		if list.Len() > 0 && !p.take(",") {
			p.expected("a comma or " + closing)
		}
		if element := p.scalar(); element != nil {
			list.Append(element)
		} else {
			p.expected("a number or a text in quotes")
		}
	}
	return list
}

// path reads the .name, ["name"], [0] and [name] that follow one another.
func (p *parser) path(keys []string) event.Ref {
	startsBare := keys != nil
	for p.startsWith(".[") && !strings.HasPrefix(p.rest(), containsCall) {
		switch {
		case len(keys) == maxNesting:
			p.failAt(p.at, "a field has more than %d parts", maxNesting)
		case p.takeAdjacent("["):
			keys = append(keys, p.bracketedKey(startsBare))
		default:
			keys = append(keys, p.dottedKey())
		}
	}
	return event.Path(keys...)
}

func (p *parser) dottedKey() string {
	p.takeAdjacent(".")
	start := p.at
	key := p.name()
	if key == "" {
		p.expected("a name")
	} else if p.startsWith("(") {
		p.failAt(start, "there is no method %.40s; the only one is contains", key)
	}
	return key
}

func (p *parser) bracketedKey(needsQuotes bool) string {
	start := p.at
	p.skipSpace()
	if p.startsWith(quotes) {
		key := p.quoted()
		p.require("]")
		return key
	}
	key, _, closed := strings.Cut(p.text[start:], "]")
	_, notIndex := strconv.Atoi(key)
	switch {
	case !closed || strings.Contains(key, "["):
		p.failAt(start-1, "this [ is not closed")
	case key == "" || needsQuotes && notIndex != nil:
		p.failAt(start, "expected an index or a name in quotes")
	default:
		p.at = start + len(key) + 1
	}
	return key
}
