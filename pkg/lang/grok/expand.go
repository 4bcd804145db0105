package grok

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/lang/regex/syntax"
)

const maxNesting = 100

// An escaped character, a whole reference, or the start of a broken one. %{2} is a repeat.
var referenceSyntax = regexp.MustCompile(`\\.|%\{(\d*[A-Za-z_]\w*)(?::([^{}>]+))?\}|%\{[A-Za-z_]`)

// expansion writes out references as groups: %{INT:n:int} becomes (?<n:int>…).
type expansion struct {
	library        Library
	captureUnnamed bool
	out            strings.Builder
	open           []string // the patterns that are being written, outermost first
}

func (x *expansion) write(pattern string) error {
	for x.out.Len() <= syntax.MaxBytes {
		at := referenceSyntax.FindStringSubmatchIndex(pattern)
		var err error
		switch {
		case at == nil:
			x.out.WriteString(pattern)
			return nil
		case pattern[at[0]] == '\\':
			x.out.WriteString(pattern[:at[1]])
		case at[2] < 0:
			err = x.errorf("`%.40s` is not %%{NAME}, %%{NAME:field} or %%{NAME:field:type}; the characters themselves are %%\\{", pattern[at[0]:])
		default:
			x.out.WriteString(pattern[:at[0]])
			err = x.reference(pattern[at[2]:at[3]], strings.TrimPrefix(pattern[at[3]:at[1]-1], ":"))
		}
		if err != nil {
			return err
		}
		pattern = pattern[at[1]:]
	}
	return fmt.Errorf("the pattern expands to more than the limit of %d bytes", syntax.MaxBytes)
}

func (x *expansion) reference(name, capture string) error {
	definition, known := x.library[name]
	switch loop := slices.Index(x.open, name); {
	case !known:
		return x.errorf("there is no pattern %.80s%s", name, config.Suggest(name[:min(len(name), 80)], x.library.Names()))
	case loop >= 0:
		return fmt.Errorf("%s is defined by itself: %s → %[1]s", name, strings.Join(x.open[loop:], " → "))
	case len(x.open) == maxNesting:
		return fmt.Errorf("patterns are nested deeper than the limit of %d", maxNesting)
	}
	if _, typeName, isTyped := cutColon(capture); isTyped && !isType(typeName) {
		return x.errorf("%%{%s:%s} has an unknown type: write int or float", name, capture)
	}
	if capture == "" && x.captureUnnamed && !isInnerPart(name) {
		capture = name
	}
	if capture == "" {
		x.out.WriteString("(?:")
	} else {
		x.out.WriteString("(?<" + capture + ">")
	}
	x.open = append(x.open, name)
	err := x.write(definition)
	x.open = x.open[:len(x.open)-1]
	x.out.WriteByte(')')
	return err
}

func (x *expansion) errorf(format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	if len(x.open) == 0 {
		return err
	}
	return fmt.Errorf("in %s: %w", x.open[len(x.open)-1], err)
}
