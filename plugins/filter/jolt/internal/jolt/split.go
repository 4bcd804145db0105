package jolt

import (
	"fmt"
	"strings"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/regex"
)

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
