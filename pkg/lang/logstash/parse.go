package logstash

import "github.com/numastash/numastash/pkg/config"

// Parse reads files as one configuration, up to its first error. With escapes, strings are read
// as under config.support_escapes; without, every backslash stays.
func Parse(files []File, escapes bool) (*Config, error) {
	p := newParser(files, escapes)
	var c Config
	sections := map[string]*[]Statement{"input": &c.Inputs, "filter": &c.Filters, "output": &c.Outputs}
	for !p.ended() {
		if section := sections[p.take("input", "filter", "output")]; section != nil {
			*section = append(*section, p.block()...)
		} else {
			p.expected("input, filter or output")
		}
	}
	if p.err != nil {
		return nil, p.err
	}
	return &c, nil
}

func (p *parser) block() (statements []Statement) {
	p.require("{")
	p.until("}", func() {
		switch at := p.position(); p.take("if", "else") {
		case "if":
			statements = append(statements, p.branch(at))
		case "else":
			p.failAt(at, "this else follows no if")
		default:
			statements = append(statements, &Plugin{At: at, Name: p.name("a plugin, if or }"), Options: p.entries()})
		}
	})
	return statements
}

func (p *parser) branch(at config.Position) *Branch {
	b := &Branch{At: at, Condition: p.condition(), Then: p.block()}
	word := p.take("else", "elseif")
	if word == "" {
		return b
	}
	if at := p.position(); word == "elseif" || p.take("if") != "" {
		defer p.nest()()
		b.Else = []Statement{p.branch(at)}
	} else {
		b.Else = p.block()
	}
	return b
}

func (p *parser) entries() (entries []Entry) {
	p.require("{")
	p.until("}", func() {
		if p.startsWith(",") {
			p.expected("a name or }: no comma stands between options, or between the entries of a hash")
		}
		entry := Entry{At: p.position(), Name: p.key()}
		p.require("=>")
		entry.Value = p.value()
		entries = append(entries, entry)
	})
	return entries
}

func (p *parser) key() string {
	start := p.at
	if number := p.number(); number != "" && p.startsWith("=") {
		return number
	}
	if p.err == nil {
		p.at = start
	}
	return p.name("a name or }")
}

func (p *parser) value() Value {
	if number := p.number(); number != "" {
		return Value{Kind: Number, Text: number}
	}
	if p.startsWith("{") {
		return Value{Kind: Hash, Entries: p.entries()}
	}
	if p.take("[") != "" {
		list := Value{Kind: List}
		p.until("]", func() {
			if list.Items != nil && p.take(",") == "" {
				p.expected("a comma or ]")
			}
			list.Items = append(list.Items, p.value())
		})
		return list
	}
	text := p.name("a value")
	if p.startsWith("{") {
		return Value{Kind: Codec, Text: text, Entries: p.entries()}
	}
	return Value{Kind: String, Text: text}
}
