package logstash

import "strings"

// condition appends a condition's tokens. It builds no tree, since numastash's conditions bind as Logstash's do.
func (p parser) condition(tokens []Token) []Token {
	defer p.nest()()
	for {
		tokens = p.expression(tokens)
		operator := p.take("and", "or", "xor", "nand")
		if operator == "" {
			return tokens
		}
		tokens = append(tokens, Token{Syntax, " " + operator + " "})
	}
}

func (p parser) expression(tokens []Token) []Token {
	negated := p.take("!") != ""
	if negated {
		tokens = append(tokens, Token{Syntax, "!"})
	}
	if p.take("(") != "" {
		tokens = p.condition(append(tokens, Token{Syntax, "("}))
		p.require(")")
		return append(tokens, Token{Syntax, ")"})
	}
	tokens = p.operand(tokens)
	if negated {
		return tokens
	}
	operator := p.take("==", "!=", "<=", ">=", "<", ">", "=~", "!~", "in", "not")
	switch operator {
	case "":
		return tokens
	case "not":
		p.require("in")
		operator = "not in"
	}
	return p.operand(append(tokens, Token{Syntax, " " + operator + " "}))
}

func (p parser) operand(tokens []Token) []Token {
	if number := p.number(); number != "" {
		return append(tokens, Token{Number, number})
	}
	switch {
	case p.startsWith(quotes):
		return append(tokens, Token{String, p.quoted()})
	case p.startsWith("/"):
		pattern := p.delimited()
		if p.err == nil && strings.IndexByte("imx", p.text[p.at]) >= 0 && p.peekWord() != "xor" {
			p.failAt(p.position(), "Logstash takes no flags after a regular expression: write them inside, as in /(?i)text/")
		}
		return append(tokens, Token{Syntax, "/" + pattern + "/"})
	case p.startsWith("["):
		if field := p.field(); field != "" {
			return append(tokens, Token{Syntax, field})
		}
		return p.list(tokens)
	default:
		p.expected("a [field], a number, a list or a text in quotes")
		return tokens
	}
}

// field returns "" if the bracket opens a list.
func (p parser) field() string {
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

func (p parser) list(tokens []Token) []Token {
	separator := "["
	p.require("[")
	p.until("]", func() {
		if separator != "[" {
			p.require(",")
		}
		item := p.value()
		if item.Kind != String && item.Kind != Number {
			p.expected("only texts and numbers in a condition's list")
		}
		tokens, separator = append(tokens, Token{Syntax, separator}, Token{item.Kind, item.Text}), ", "
	})
	if separator == "[" {
		return append(tokens, Token{Syntax, "[]"})
	}
	return append(tokens, Token{Syntax, "]"})
}
