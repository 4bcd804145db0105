package console

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/numastash/numastash/pkg/event"
)

// Printable spells out what would steer a terminal or end a line.
func Printable(text string) string {
	return escapeControls(text, "")
}

func escapeControls(text, kept string) string {
	var line strings.Builder
	for _, r := range event.ValidText(text) {
		switch {
		case !unicode.IsControl(r) && !unicode.Is(unicode.Bidi_Control, r) || strings.ContainsRune(kept, r):
			line.WriteRune(r)
		case r < ' ':
			line.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		default: // a log in JSON may hold these, and must stay JSON
			fmt.Fprintf(&line, `\u%04x`, r)
		}
	}
	return line.String()
}

// printing is [Printable] for whole lines.
type printing struct {
	to io.Writer
}

func (p printing) Write(lines []byte) (int, error) {
	_, err := io.WriteString(p.to, escapeControls(string(lines), "\n\t"))
	return len(lines), err
}
