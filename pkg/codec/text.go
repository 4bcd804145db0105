package codec

import (
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/numastash/numastash/pkg/event"
)

// TextFormat is the setting of the encoders that write text.
type TextFormat struct {
	Format event.Template `desc:"The text of an event. Without it, that is the message field, else the event's JSON."`
}

var messageField = event.Path("message")

// Encoder keeps an event's data from holding lineEnd, which may be empty.
func (f TextFormat) Encoder(lineEnd string) *Encoder {
	escape := lineEscaper(lineEnd)
	encode := func(dst []byte, e *event.Event) ([]byte, error) {
		if err := f.Format.CheckFields(e); err != nil {
			return dst, err
		}
		if f.Format.String() != "" {
			text := f.Format.Render(e)
			if escape(text) != text { // the format's own text stays as it is
				text = f.Format.RenderEscaped(e, escape)
			}
			return append(dst, text...), nil
		}
		if message := e.Get(messageField); message.Kind() > event.Null {
			return append(dst, escape(message.Text())...), nil
		}
		e.Normalize()
		return append(dst, escape(event.View(e.Message().Payload))...), nil
	}
	return &Encoder{Encode: encode, LineEnd: lineEnd, Layout: TextLayout()}
}

// lineEscaper writes a line's end as JSON would inside a string.
func lineEscaper(lineEnd string) func(string) string {
	switch {
	case lineEnd == "":
		return func(text string) string { return text }
	case strings.ContainsAny(lineEnd, "\r\n"):
		return func(text string) string { return strings.ReplaceAll(strings.ReplaceAll(text, "\n", `\n`), "\r", `\r`) }
	}
	var escaped strings.Builder
	for _, unit := range utf16.Encode([]rune(lineEnd)) {
		fmt.Fprintf(&escaped, `\u%04x`, unit)
	}
	return func(text string) string { return strings.ReplaceAll(text, lineEnd, escaped.String()) }
}
