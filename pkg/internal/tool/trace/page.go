package trace

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/internal/sys/console"
)

// page writes indented lines, without the containers' secrets.
type page struct {
	to     io.Writer
	redact func(string) string
	depth  int
	lead   string // goes before the next line
	lines  int
	err    error
}

const maxLineRunes = 400

func (p *page) line(format string, args ...any) {
	text := p.redact(fmt.Sprintf(format, args...))
	_, err := fmt.Fprintf(p.to, "%s%s%s\n", strings.Repeat("  ", p.depth), p.lead, shown(text))
	p.lead, p.lines, p.err = "", p.lines+1, cmp.Or(p.err, err)
}

// shown cuts a long line, and spells out what would steer a terminal.
func shown(text string) string {
	text = event.ValidText(text)
	if start := fmt.Sprintf("%.*s", maxLineRunes, text); start != text {
		text = start + "…"
	}
	return console.Printable(text)
}

func (p *page) heading(text string) {
	if p.lines > 0 {
		p.line("")
	}
	p.line("%s", text)
}

func (p *page) indented(write func() error) error {
	p.depth++
	defer func() { p.depth-- }()
	return write()
}
