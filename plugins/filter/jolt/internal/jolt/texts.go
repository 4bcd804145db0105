package jolt

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/regex"
)

func toLower(r *run, v *event.Value) *event.Value { return mapCharacters(r, v, unicode.ToLower) }
func toUpper(r *run, v *event.Value) *event.Value { return mapCharacters(r, v, unicode.ToUpper) }

// mapCharacters keeps bytes that are not UTF-8, which strings.Map would replace.
func mapCharacters(r *run, v *event.Value, change func(rune) rune) *event.Value {
	if v.Kind() != event.String {
		return nil
	}
	return r.NewString(r.Build(func(dst []byte) []byte {
		for text := v.Text(); text != ""; {
			c, size := utf8.DecodeRuneInString(text)
			if c == utf8.RuneError {
				dst = append(dst, text[:size]...)
			} else {
				dst = utf8.AppendRune(dst, change(c))
			}
			text = text[size:]
		}
		return dst
	}))
}

func trim(r *run, v *event.Value) *event.Value {
	if v.Kind() != event.String {
		return nil
	}
	return r.NewString(strings.TrimFunc(v.Text(), func(c rune) bool { return c <= ' ' }))
}

func toString(r *run, v *event.Value) *event.Value {
	return r.NewString(v.Text())
}

func booleanOf(arena *event.Arena, v *event.Value) *event.Value {
	if v.IsScalar() {
		if truth := strings.EqualFold(v.Text(), "true"); truth || strings.EqualFold(v.Text(), "false") {
			return arena.NewBool(truth)
		}
	}
	return nil
}

func join(r *run, separator, list *event.Value) *event.Value {
	if separator.Kind() != event.String || list.Kind() != event.Array {
		return nil
	}
	return joinWith(r, separator.Text(), list)
}

// joinWith leaves out nulls and empty texts.
func joinWith(r *run, separator string, list *event.Value) *event.Value {
	if !r.read(list) || !r.spend(len(separator)*list.Len()) {
		return nil
	}
	return r.NewString(r.Build(func(dst []byte) []byte {
		for _, element := range list.Elements() {
			if text := element.Text(); element.Kind() != event.Null && text != "" {
				if len(dst) > 0 {
					dst = append(dst, separator...)
				}
				dst = append(dst, text...)
			}
		}
		return dst
	}))
}

func substring(r *run, list *event.Value) *event.Value {
	if list.Len() != 3 || list.At(0).Kind() != event.String || !r.read(list) {
		return nil
	}
	text, start, end := list.At(0).Text(), indexOf(r, list.At(1)), indexOf(r, list.At(2))
	if start < 0 || start >= end || end > utf8.RuneCountInString(text) {
		return nil
	}
	text = text[offsetOf(text, start):]
	return r.NewString(text[:offsetOf(text, end-start)])
}

func offsetOf(text string, characters int) int {
	for offset := range text {
		characters--
		if characters < 0 {
			return offset
		}
	}
	return len(text)
}

// indexOf returns a whole number that is not negative, or -1.
func indexOf(r *run, v *event.Value) int {
	if v.Kind() != event.Number || !r.read(v) {
		return -1
	}
	return parseIndex(v.Text())
}

// As in Jolt.
const maxPaddedWidth = 500

func leftPad(r *run, list *event.Value) *event.Value  { return padText(r, list, true) }
func rightPad(r *run, list *event.Value) *event.Value { return padText(r, list, false) }

func padText(r *run, list *event.Value, left bool) *event.Value {
	if list.Len() != 3 || list.At(0).Kind() != event.String || list.At(2).Kind() != event.String || !r.read(list) {
		return nil
	}
	text, width, filler := list.At(0).Text(), indexOf(r, list.At(1)), list.At(2).Text()
	if width <= 0 || width > maxPaddedWidth || utf8.RuneCountInString(filler) != 1 {
		return nil
	}
	before, after := text, ""
	if left {
		before, after = "", text
	}
	return r.NewString(r.Build(func(dst []byte) []byte {
		dst = append(dst, before...)
		for range width - utf8.RuneCountInString(text) {
			dst = append(dst, filler...)
		}
		return append(dst, after...)
	}))
}

// What each byte of a pattern from the data counts as, since it is compiled for each call.
const patternBytes = 4096

// newSeparator returns nil for a pattern that is plain text.
func newSeparator(text string) (*regex.Regexp, error) {
	if text != "" && !strings.ContainsAny(text, `\.+*?()|[]{}^$`) {
		return nil, nil
	}
	re, err := regex.Compile(text, regex.Options{Timeout: regex.DefaultTimeout})
	if err != nil {
		return nil, fmt.Errorf("the separator of split is a regular expression: %w", err)
	}
	return re, nil
}

func compileSeparator(at place, text string) {
	var err error
	if at.chain.separators[text], err = newSeparator(text); err != nil {
		at.refusef("%v", err)
	}
}

func split(r *run, separator, v *event.Value) *event.Value {
	if separator.Kind() != event.String {
		return nil
	}
	re, compiled := r.chain.separators[separator.Text()]
	if !compiled && r.spend(patternBytes*len(separator.Text())) {
		var err error
		re, err = newSeparator(separator.Text())
		r.fail(err)
	}
	return r.mapOver(v, func(r *run, text *event.Value) *event.Value {
		if text.Kind() != event.String || r.err != nil {
			return nil
		}
		return splitText(r, text.Text(), separator.Text(), re)
	})
}

// splitText drops the empty pieces at the end, as Java does.
func splitText(r *run, text, separator string, re *regex.Regexp) *event.Value {
	pieces, empty := r.newContainer(event.Array), 0
	take := func(piece string) {
		switch {
		case !r.spend(containerBytes): // a new string takes as much
		case piece == "" && text != "":
			empty++
		default:
			for ; empty > 0; empty-- {
				pieces.Append(r.NewString(""))
			}
			pieces.Append(r.NewString(piece))
		}
	}
	if re == nil {
		for piece := range strings.SplitSeq(text, separator) {
			take(piece)
		}
		return pieces
	}
	from := 0
	r.fail(re.FindAll(text, func(m regex.Match) {
		if start, end, _ := m.Span(0); end > 0 && start >= from {
			take(text[from:start])
			from = end
		}
	}))
	take(text[from:])
	return pieces
}
