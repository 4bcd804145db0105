package edit

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/numastash/numastash/pkg/event"
)

// Uppercase changes a string, or the strings in an array.
func Uppercase(e *event.Event, field event.Ref) error {
	return eachText(e, field, func(text string) (string, error) { return Upper(e.Arena, text), nil })
}

// Lowercase is the opposite of [Uppercase].
func Lowercase(e *event.Event, field event.Ref) error {
	return eachText(e, field, func(text string) (string, error) { return Lower(e.Arena, text), nil })
}

// Capitalize puts the first character in upper case, and the rest in lower.
func Capitalize(e *event.Event, field event.Ref) error {
	return eachText(e, field, func(text string) (string, error) { return Capital(e.Arena, text), nil })
}

// Upper is [Uppercase] for a text.
func Upper(arena *event.Arena, text string) string {
	return arena.Build(func(dst []byte) []byte { return upper.append(dst, text) })
}

// Lower is [Lowercase] for a text.
func Lower(arena *event.Arena, text string) string {
	return arena.Build(func(dst []byte) []byte { return lower.append(dst, text) })
}

// Capital is [Capitalize] for a text.
func Capital(arena *event.Arena, text string) string {
	_, first := utf8.DecodeRuneInString(text)
	return arena.Build(func(dst []byte) []byte { return lower.append(title.append(dst, text[:first]), text[first:]) })
}

// The white space of Ruby's strip and split.
const whiteSpace = " \t\n\v\f\r\x00"

// Strip removes the white space at both ends.
func Strip(e *event.Event, field event.Ref) error {
	return eachText(e, field, func(text string) (string, error) { return strings.Trim(text, whiteSpace), nil })
}

func eachText(e *event.Event, field event.Ref, change func(string) (string, error)) error {
	return each(e, field, func(v *event.Value) (*event.Value, error) {
		if v.Kind() != event.String {
			return v, nil
		}
		text, err := change(v.Text())
		if err != nil || text == v.Text() {
			return v, err
		}
		return e.NewString(text), nil
	})
}

type letterCase struct {
	from, to byte // the first ASCII letter of each alphabet
	caser    func(language.Tag, ...cases.Option) cases.Caser
}

var (
	upper = letterCase{'a', 'A', cases.Upper}
	title = letterCase{'a', 'A', cases.Title}
	lower = letterCase{'A', 'a', cases.Lower}
)

// append keeps bytes that are not UTF-8, which the strings package would replace.
func (c letterCase) append(dst []byte, text string) []byte {
	for i := range len(text) {
		b := text[i]
		if b >= utf8.RuneSelf {
			return append(dst, c.caser(language.Und, cases.HandleFinalSigma(false)).String(text[i:])...)
		}
		if b-c.from < 26 {
			b += c.to - c.from
		}
		dst = append(dst, b)
	}
	return dst
}
