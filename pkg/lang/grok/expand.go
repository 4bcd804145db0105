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

const (
	nameSyntax       = `\d*[A-Za-z_]\w*` // %{2} is a repeat
	captureSyntax    = `(?:\[[^\]{}>]*\]|[-@\w:.\[\]]|[^\x00-\x7F])+`
	definitionSyntax = `(?:[^{}\\]|\\.|\{(?:[^{}]|\{[^{}]*\})*\})+`
)

// referenceSyntax finds an escaped character, %{NAME:capture=definition}, or the start of a reference that is not closed.
// As in Logstash, whatever else stands before the closing brace is passed over.
var referenceSyntax = regexp.MustCompile(`\\.|%\{(` + nameSyntax + `)(?::(` + captureSyntax + `))?(?:=(` + definitionSyntax + `))?[^}]*\}|%\{[A-Za-z_]`)

// expansion writes out references as groups: %{INT:n:int} becomes (?<n:int>…).
type expansion struct {
	library        Library
	inline         Library // what the pattern defines itself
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
			parts := referenceSyntax.FindStringSubmatch(pattern[at[0]:at[1]])
			x.define(parts[1], parts[3])
			err = x.reference(parts[1], parts[2])
		}
		if err != nil {
			return err
		}
		pattern = pattern[at[1]:]
	}
	return fmt.Errorf("the pattern expands to more than the limit of %d bytes", syntax.MaxBytes)
}

// define takes a definition from inside a reference. It holds for the rest of the pattern.
func (x *expansion) define(name, definition string) {
	if definition == "" {
		return
	}
	if x.inline == nil {
		x.inline = Library{}
	}
	x.inline[name] = definition
}

func (x *expansion) reference(name, capture string) error {
	definition, known := x.inline[name]
	if !known {
		definition, known = x.library[name]
	}
	switch loop := slices.Index(x.open, name); {
	case !known && builtins[ECS]()[name] != "":
		return x.errorf("the pattern %s exists only with ECS_COMPATIBILITY", name)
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
	x.out.WriteString(openGroup(capture))
	x.open = append(x.open, name)
	err := x.write(definition)
	x.open = x.open[:len(x.open)-1]
	x.out.WriteByte(')')
	return err
}

func openGroup(capture string) string {
	if capture == "" {
		return "(?:"
	}
	return "(?<" + capture + ">"
}

func (x *expansion) errorf(format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	if len(x.open) == 0 {
		return err
	}
	return fmt.Errorf("in %s: %w", x.open[len(x.open)-1], err)
}
