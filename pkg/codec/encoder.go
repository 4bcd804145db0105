package codec

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf16"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/parquet"
)

// Encoder turns events into bytes. It is safe for concurrent use.
type Encoder struct {
	Layout Layout
	// LineEnd follows each event. It may be empty.
	LineEnd string

	encode func(dst []byte, e *event.Event) ([]byte, error)
}

// Append appends an event. An error is a reason to reject it, and dst then comes back as it was.
func (c *Encoder) Append(dst []byte, e *event.Event) ([]byte, error) {
	extended, err := c.encode(dst, e)
	if err != nil {
		return dst, err
	}
	return append(extended, c.LineEnd...), nil
}

// Layout says how encoded events become a file. Journals store it as JSON.
type Layout struct {
	Extension   string        `json:"extension"`
	ContentType string        `json:"content_type"`
	Header      string        `json:"header,omitempty"`
	Parquet     *parquet.File `json:"parquet,omitempty"`
	// Whole says that each event is a file already. No journal holds such events.
	Whole bool `json:"-"`
}

// NewWriter starts a file. Each Write takes whole events, and Close ends the file but leaves to open.
func (l *Layout) NewWriter(to io.Writer) (io.WriteCloser, error) {
	if l.Parquet != nil {
		return l.Parquet.NewWriter(to)
	}
	_, err := io.WriteString(to, l.Header)
	return unended{to}, err
}

type unended struct{ io.Writer }

func (unended) Close() error { return nil }

type appender func(dst []byte, e *event.Event) []byte

func infallible(write appender) func([]byte, *event.Event) ([]byte, error) {
	return func(dst []byte, e *event.Event) ([]byte, error) { return write(dst, e), nil }
}

// refusingOverLimit is for the codecs that write fields. They would find none in a payload that was too large to parse.
func refusingOverLimit(encode func([]byte, *event.Event) ([]byte, error)) func([]byte, *event.Event) ([]byte, error) {
	return func(dst []byte, e *event.Event) ([]byte, error) {
		if _, err := e.Payload(); event.IsOverLimit(err) {
			return dst, err
		}
		return encode(dst, e)
	}
}

func appendRaw(dst []byte, e *event.Event) []byte {
	return append(dst, e.Message().Payload...)
}

func appendJSONLine(dst []byte, e *event.Event) []byte {
	e.Normalize()
	return appendRaw(dst, e)
}

var messageField = event.Path("message")

func textEncoder(format event.Template, lineEnd string) func([]byte, *event.Event) ([]byte, error) {
	write := textWriter(format, lineEnd)
	return func(dst []byte, e *event.Event) ([]byte, error) {
		if err := format.CheckFields(e); err != nil {
			return dst, err
		}
		return write(dst, e), nil
	}
}

// textWriter keeps an event's data from holding lineEnd, which may be empty.
func textWriter(format event.Template, lineEnd string) appender {
	escape := lineEscaper(lineEnd)
	return func(dst []byte, e *event.Event) []byte {
		if format.String() != "" {
			text := format.Render(e)
			if escape(text) != text { // the format's own text stays as it is
				text = format.RenderEscaped(e, escape)
			}
			return append(dst, text...)
		}
		if message := e.Get(messageField); message.Kind() > event.Null {
			return append(dst, escape(message.Text())...)
		}
		e.Normalize()
		return append(dst, escape(event.View(e.Message().Payload))...)
	}
}

// lineEscaper spells a line's end as JSON would inside a string.
func lineEscaper(lineEnd string) func(string) string {
	switch {
	case lineEnd == "":
		return func(text string) string { return text }
	case strings.ContainsAny(lineEnd, "\r\n"):
		return func(text string) string { return strings.ReplaceAll(strings.ReplaceAll(text, "\n", `\n`), "\r", `\r`) }
	}
	var spelt strings.Builder
	for _, unit := range utf16.Encode([]rune(lineEnd)) {
		fmt.Fprintf(&spelt, `\u%04x`, unit)
	}
	return func(text string) string { return strings.ReplaceAll(text, lineEnd, spelt.String()) }
}
