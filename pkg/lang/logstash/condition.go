package logstash

import "strings"

// condition returns one in numastash's grammar. It builds no tree, since numastash's conditions bind as Logstash's do.
func (p *parser) condition() string {
	defer p.nest()()
	parts := []string{p.expression()}
	for {
		operator := p.take("and", "or", "xor", "nand")
		if operator == "" {
			return strings.Join(parts, " ")
		}
		parts = append(parts, operator, p.expression())
	}
}

func (p *parser) expression() string {
	negation := p.take("!")
	if p.take("(") != "" {
		inner := p.condition()
		p.require(")")
		return negation + "(" + inner + ")"
	}
	left := p.operand()
	if negation != "" {
		return negation + left
	}
	operator := p.take("==", "!=", "<=", ">=", "<", ">", "=~", "!~", "in", "not")
	switch operator {
	case "":
		return left
	case "not":
		p.require("in")
		operator = "not in"
	}
	return left + " " + operator + " " + p.operand()
}

// In numastash's conditions, a string's backslash is an escape.
var (
	inDoubleQuotes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	inSingleQuotes = strings.NewReplacer(`\`, `\\`, `'`, `\'`)
)

// quote puts a text with a variable between single quotes, where a value such as C:\temp keeps its backslash.
func quote(text string) string {
	if Variable().MatchString(text) {
		return "'" + inSingleQuotes.Replace(text) + "'"
	}
	return `"` + inDoubleQuotes.Replace(text) + `"`
}

func (p *parser) operand() string {
	if number := p.number(); number != "" {
		return number
	}
	switch {
	case p.startsWith(quotes):
		return quote(p.quoted())
	case p.startsWith("/"):
		pattern := p.delimited()
		if p.err == nil && strings.IndexByte("imx", p.text[p.at]) >= 0 && p.peekWord() != "xor" {
			p.failAt(p.position(), "Logstash takes no flags after a regular expression: write them inside, as in /(?i)text/")
		}
		return "/" + strings.ReplaceAll(pattern, "${", `$\{`) + "/" // Logstash reads no variable here
	case p.startsWith("["):
		if field := p.field(); field != "" {
			return field
		}
		return p.list()
	default:
		p.expected("a [field], a number, a list or a text in quotes")
		return ""
	}
}

// field returns "" if the bracket opens a list.
func (p *parser) field() string {
	at, start := p.position(), p.at
	for p.text[p.at] == '[' {
		inner := p.text[p.at+1:]
		end := strings.IndexAny(inner, "[],")
		if end < 1 || inner[end] != ']' || strings.IndexAny(strings.TrimSpace(inner[:end]), quotes) == 0 {
			break
		}
		p.at += end + 2
	}
	return p.valid(at, p.text[start:p.at])
}

func (p *parser) list() string {
	var items []string
	p.require("[")
	p.until("]", func() {
		if items != nil {
			p.require(",")
		}
		switch item := p.value(); item.Kind {
		case String:
			items = append(items, quote(item.Text))
		case Number:
			items = append(items, item.Text)
		default:
			p.expected("only texts and numbers in a condition's list")
		}
	})
	return "[" + strings.Join(items, ", ") + "]"
}
