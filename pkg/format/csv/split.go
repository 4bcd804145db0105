// Package csv splits CSV records into fields, and gives the fields their columns' types.
package csv

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/internal/sys/scan"
)

// The ways in which a record can be malformed. [Dialect.Split] wraps them.
var (
	// ErrOpenQuote may only mean that the rest of the record has not been read yet.
	ErrOpenQuote  = errors.New("its quote is never closed")
	ErrAfterQuote = errors.New("text follows its closing quote (a quote inside a field is written twice)")
	ErrTooWide    = fmt.Errorf("a record has more than the limit of %d columns", MaxColumns)
)

// MaxColumns bounds the memory of a record, in which one byte can make a field.
const MaxColumns = 200_000

// Dialect is a way to write records. It is safe for concurrent use.
type Dialect struct {
	separator, quote string
	backslashes      bool        // inside quotes, a backslash escapes a quote or a backslash
	stops            [256]bool   // the bytes at which a bare field may end
	candidates       *scan.Stops // finds those and some more, if the separator starts with ASCII
	opens            [256]bool   // those with which a quoted one may start
}

// NewDialect takes any separator, and one character as the quote. An empty quote means that nothing is quoted.
func NewDialect(separator, quote string) (*Dialect, error) {
	switch {
	case separator == "":
		return nil, errors.New("the separator is empty")
	case utf8.RuneCountInString(quote) > 1:
		return nil, fmt.Errorf("the quote must be one character, not %q", quote)
	case strings.ContainsAny(separator+quote, "\r\n"):
		return nil, errors.New("a line break ends a record, so it can be neither the separator nor the quote")
	case quote != "" && strings.Contains(separator, quote):
		return nil, fmt.Errorf("the separator holds the quote, %q", quote)
	}
	d := &Dialect{separator: separator, quote: quote}
	d.stops['\n'], d.stops['\r'], d.stops[separator[0]] = true, true, true
	if separator[0] < utf8.RuneSelf {
		d.candidates = scan.Below('\r'+1, separator[0])
	}
	if quote != "" {
		d.opens[' '], d.opens['\t'], d.opens[quote[0]] = true, true, true
	}
	return d, nil
}

// WithBackslashes returns the dialect in which, between quotes, \" is a quote too, and \\ a backslash.
func (d *Dialect) WithBackslashes() *Dialect {
	escaping := *d
	escaping.backslashes = d.quote != ""
	return &escaping
}

// Field is one field of a record.
type Field struct {
	// Span is the input's own text, without the quotes around it. See [Dialect.Text].
	Span   string
	Quoted bool
	// escaped says that Span has escapes, and backslashes that it was split with those.
	escaped, backslashes bool
}

// IsNull reports whether nothing at all was written for the field. A quoted empty field is an empty text.
func (f Field) IsNull() bool {
	return f.Span == "" && !f.Quoted
}

// Text returns a field's characters. Only one with escapes is copied, into the arena.
func (d *Dialect) Text(arena *event.Arena, f Field) string {
	if !f.escaped {
		return f.Span
	}
	return d.unescape(arena, f)
}

func (d *Dialect) unescape(arena *event.Arena, f Field) string {
	if f.backslashes && !d.backslashes {
		d = d.WithBackslashes()
	}
	return arena.Build(func(dst []byte) []byte {
		for rest := f.Span; ; {
			i := d.nextMark(rest)
			if i < 0 {
				return append(dst, rest...)
			}
			mark, meant := d.escapeAt(rest[i:])
			dst = append(append(dst, rest[:i]...), meant...)
			rest = rest[i+len(mark)+len(meant):]
		}
	})
}

// nextMark finds the next quote or escape inside a quoted field.
func (d *Dialect) nextMark(text string) int {
	if !d.backslashes {
		return strings.Index(text, d.quote)
	}
	for i := range len(text) {
		if mark, _ := d.escapeAt(text[i:]); mark != "" || strings.HasPrefix(text[i:], d.quote) {
			return i
		}
	}
	return -1
}

// escapeAt returns the two halves of the escape with which a text starts, or nothing.
func (d *Dialect) escapeAt(text string) (mark, meant string) {
	switch {
	case d.backslashes && text[0] == '\\' && strings.HasPrefix(text[1:], d.quote):
		return `\`, d.quote
	case d.backslashes && strings.HasPrefix(text, `\\`):
		return `\`, `\`
	case strings.HasPrefix(text, d.quote) && strings.HasPrefix(text[len(d.quote):], d.quote):
		return d.quote, d.quote
	default:
		return "", ""
	}
}

// Split appends the fields of text's first record to dst, and returns the text after it. A record
// ends with the text, or at an LF, CRLF or CR outside quotes; an empty one has one null field.
//
// A quote inside a bare field is text, and blanks around a quoted field are padding.
// After an error, fields are those before the malformed one, and rest starts where the fault is.
func (d *Dialect) Split(dst []Field, text string) (fields []Field, rest string, err error) {
	for at, first := 0, len(dst); ; at += len(d.separator) {
		dst = append(dst, Field{})
		field := &dst[len(dst)-1]
		if at < len(text) && d.opens[text[at]] {
			if *field, at, err = d.quoted(text, at); err != nil {
				return dst[:len(dst)-1], text[at:], fmt.Errorf("column %d: %w", len(dst)-first, err)
			}
		}
		if !field.Quoted {
			start := at
			if d.candidates != nil {
				at = d.candidates.Next(text, at)
			}
			for at < len(text) && (!d.stops[text[at]] || len(d.separator) > 1 && !d.endsField(text[at:])) {
				at++
			}
			field.Span = text[start:at]
		}
		switch {
		case at == len(text):
			return dst, "", nil
		case text[at] == '\n':
			return dst, text[at+1:], nil
		case text[at] == '\r':
			return dst, strings.TrimPrefix(text[at+1:], "\n"), nil
		case len(dst)-first == MaxColumns:
			return dst, text[at:], ErrTooWide
		}
	}
}

// SplitLine is [Dialect.Split] for a text that is known to be whole. If only backslashes as escapes make it
// well-formed, it is read with them.
func (d *Dialect) SplitLine(dst []Field, text string) (fields []Field, rest string, err error) {
	fields, rest, err = d.Split(dst, text)
	if err == nil || !strings.Contains(text, `\`+d.quote) {
		return fields, rest, err
	}
	if escaped, after, wrong := d.WithBackslashes().Split(dst, text); wrong == nil {
		return escaped, after, nil
	}
	return dst, rest, err
}

// quoted reads a quoted field. If none starts here, it reads nothing.
func (d *Dialect) quoted(text string, at int) (field Field, end int, err error) {
	open := d.skipPadding(text, at)
	if !strings.HasPrefix(text[open:], d.quote) {
		return field, at, nil
	}
	start := open + len(d.quote)
	for end = start; ; {
		i := d.nextMark(text[end:])
		if i < 0 {
			return field, open, ErrOpenQuote
		}
		end += i
		mark, meant := d.escapeAt(text[end:])
		if mark == "" {
			break
		}
		end += len(mark) + len(meant)
		field.escaped, field.backslashes = true, d.backslashes
	}
	field.Span, field.Quoted = text[start:end], true
	if end = d.skipPadding(text, end+len(d.quote)); !d.endsField(text[end:]) {
		return field, end, ErrAfterQuote
	}
	return field, end, nil
}

func (d *Dialect) skipPadding(text string, at int) int {
	for at < len(text) && (text[at] == ' ' || text[at] == '\t') && !d.endsField(text[at:]) && !strings.HasPrefix(text[at:], d.quote) {
		at++
	}
	return at
}

func (d *Dialect) endsField(rest string) bool {
	return rest == "" || rest[0] == '\n' || rest[0] == '\r' || strings.HasPrefix(rest, d.separator)
}
