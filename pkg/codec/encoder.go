package codec

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strings"
	"sync"
	"unicode/utf16"

	"github.com/google/uuid"

	"github.com/numastash/numastash/pkg/event"
)

// Encoding is the setting that a sink embeds to write events as bytes.
type Encoding struct {
	Codec string `default:"json" desc:"The [encoder](README.md#encoders) that writes the events. Its options take this node's prefix."`
}

// Destination is what a sink does with encoded events.
type Destination uint8

// The destinations.
const (
	ToFiles    Destination = iota // files and objects, which the [Layout] assembles
	ToStream                      // output that has no end
	ToMessages                    // each event is kept apart, so it gets no line end and no header
)

// EncodeFunc appends an event. An error is a reason to reject it.
type EncodeFunc func(dst []byte, e *event.Event) ([]byte, error)

// Encoder turns events into bytes. It is what an encoder's constructor returns, and is safe for concurrent use.
type Encoder struct {
	Encode EncodeFunc
	Layout Layout
	// LineEnd follows each event. It may be empty.
	LineEnd string
	// NeedsFields has an event rejected that was too large to parse, since Encode would find no field in it.
	NeedsFields bool
	// KeepsNothing says that Encode holds on to no text of an event.
	KeepsNothing bool
}

// Append appends an event. After an error, dst comes back as it was.
func (c *Encoder) Append(dst []byte, e *event.Event) ([]byte, error) {
	if c.NeedsFields {
		if _, err := e.Payload(); event.IsOverLimit(err) {
			return dst, err
		}
	}
	extended, err := c.Encode(dst, e)
	if err != nil {
		return dst, err
	}
	return append(extended, c.LineEnd...), nil
}

// Layout says how encoded events become a file. Journals store it as JSON.
type Layout struct {
	Extension   string `json:"extension"`
	ContentType string `json:"content_type"`
	Header      string `json:"header,omitempty"`
	// Container is set for a file that is more than its events one after another.
	Container Container `json:"-"`
	// Whole says that each event is a file already. No journal holds such events.
	Whole bool `json:"-"`
}

// Container writes a file that cannot be appended to. Journals store it as JSON.
type Container interface {
	NewWriter(to io.Writer) (io.WriteCloser, error)
}

// TextLayout is that of a text file.
func TextLayout() Layout {
	return Layout{Extension: ".txt", ContentType: "text/plain; charset=utf-8"}
}

// MakesWholeFiles reports whether a file cannot be appended to.
func (l *Layout) MakesWholeFiles() bool {
	return l.Container != nil || l.Whole
}

// NewWriter starts a file. Each Write takes whole events, and Close ends the file but leaves to open.
func (l *Layout) NewWriter(to io.Writer) (io.WriteCloser, error) {
	if l.Container != nil {
		return l.Container.NewWriter(to)
	}
	_, err := io.WriteString(to, l.Header)
	return unended{to}, err
}

// File makes a whole file of encoded events.
func (l *Layout) File(events []byte) ([]byte, error) {
	var file bytes.Buffer
	writer, err := l.NewWriter(&file)
	if err != nil {
		return nil, err
	}
	_, err = writer.Write(events)
	err = cmp.Or(err, writer.Close())
	return file.Bytes(), err
}

type unended struct{ io.Writer }

func (unended) Close() error { return nil }

// AppendPayload is the [EncodeFunc] that writes a payload as it is.
func AppendPayload(dst []byte, e *event.Event) ([]byte, error) {
	return e.AppendPayload(dst), nil
}

// Names gives whole files names that no process gives again. The zero Names is ready, and safe for concurrent use.
type Names struct {
	mu    sync.Mutex
	id    string
	count int
}

// Next returns <stem>-<uuid>-<n><extension>.
func (n *Names) Next(stem, extension string) string {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.id == "" {
		n.id = uuid.NewString()
	}
	n.count++
	return fmt.Sprintf("%s-%s-%d%s", stem, n.id, n.count-1, extension)
}

// TextFormat is the setting of the encoders that write text.
type TextFormat struct {
	Format event.Template `desc:"The text of an event. The default is the message field, else the event's JSON."`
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
