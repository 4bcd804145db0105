package regex

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

const maxGrowthBytes = 64 << 20

// ReplaceAll replaces every match, as Ruby's gsub does. In the replacement \0 and \& are the
// match, \1 to \9 and \k<name> are captures, \+ is the last capture, \` and \' are the text
// before and after the match, and \\ is a backslash. Any other backslash stays.
func (re *Regexp) ReplaceAll(text, replacement string) (string, error) {
	var out strings.Builder
	var deadline time.Time
	var failure error
	matches, copied := 0, 0
	err := re.search(text, 0, func(m Match) bool {
		matches++
		if matches == 1 {
			out.Grow(len(text))
			deadline = time.Now().Add(re.timeout)
		}
		start, end, _ := m.Span(0)
		out.WriteString(text[copied:start])
		copied = end
		failure = re.expand(&out, replacement, m)
		if re.timeout > 0 && time.Until(deadline) < 0 { // the engine's own clock starts again for each match
			failure = ErrTimeout
		}
		return failure == nil
	})
	if err = errors.Join(err, failure); err != nil || matches == 0 {
		return text, err
	}
	out.WriteString(text[copied:])
	return out.String(), nil
}

// CheckReplacement returns the error that [Regexp.ReplaceAll] would find in a replacement.
func (re *Regexp) CheckReplacement(replacement string) error {
	return re.expand(new(strings.Builder), replacement, Match{})
}

func (re *Regexp) expand(out *strings.Builder, replacement string, m Match) error {
	for rest := replacement; rest != ""; {
		plain, escape, found := strings.Cut(rest, `\`)
		out.WriteString(plain)
		rest = escape
		if found {
			value, size, err := re.escaped(escape, m)
			if err != nil {
				return err
			}
			out.WriteString(value)
			rest = escape[size:]
		}
		if out.Len() > len(m.text)+maxGrowthBytes {
			return fmt.Errorf("the replacements add more than the limit of %d MiB", maxGrowthBytes>>20)
		}
	}
	return nil
}

// escaped returns what a backslash stands for, and how much of the text after it belongs to it.
func (re *Regexp) escaped(after string, m Match) (value string, size int, err error) {
	if inner, isNamed := strings.CutPrefix(after, "k<"); isNamed {
		name, _, closed := strings.Cut(inner, ">")
		if !closed || name == "" || !slices.Contains(re.names, name) {
			return "", 0, fmt.Errorf(`the replacement's \k<%.40s> names no group of the pattern`, name)
		}
		return re.lastCapture(m, name), len("k<>") + len(name), nil
	}
	start, end, _ := m.Span(0)
	switch letter := after[:min(1, len(after))]; letter {
	case "0", "&":
		return m.text[start:end], 1, nil
	case "1", "2", "3", "4", "5", "6", "7", "8", "9":
		if re.names[len(re.names)-1] != "" { // Ruby would quietly write nothing
			return "", 0, fmt.Errorf(`the pattern has named groups, so the replacement needs \k<name> in place of \%s`, letter)
		}
		value, _ = m.Text(int(letter[0] - '0'))
		return value, 1, nil
	case "+":
		return re.lastCapture(m, ""), 1, nil
	case "`":
		return m.text[:start], 1, nil
	case "'":
		return m.text[end:], 1, nil
	case `\`:
		return `\`, 1, nil
	default:
		return `\`, 0, nil
	}
}

// lastCapture returns the last capture that took part, among those with the name if one is given.
func (re *Regexp) lastCapture(m Match, name string) string {
	for number := len(re.names) - 1; number > 0; number-- {
		if text, ok := m.Text(number); ok && (name == "" || re.names[number] == name) {
			return text
		}
	}
	return ""
}
