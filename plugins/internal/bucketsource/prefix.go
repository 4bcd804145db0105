package bucketsource

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/lang/timefmt"
)

// prefix is the start of keys. It may hold the time language, which is filled once, and dates, which move on.
type prefix struct {
	expression timefmt.Expression
	step       time.Duration // after which its dates can differ; 0 if it has none
}

var placeholder = regexp.MustCompile(`%\{[^}]*\}`)

func (p *prefix) UnmarshalText(text []byte) error {
	for _, match := range placeholder.FindAllString(string(text), -1) {
		layout, isDate := strings.CutPrefix(match[:len(match)-1], "%{+")
		if !isDate || strings.ContainsAny(layout, "sS") {
			return fmt.Errorf("%s is not a date such as %%{+yyyy/MM/dd}", match)
		}
		if _, err := timefmt.Compile(layout); err != nil {
			return err
		}
		p.step = cmp.Or(p.step, time.Hour)
		if strings.Contains(layout, "m") {
			p.step = time.Minute
		}
	}
	// Consoles show keys below a slash that they do not have.
	return p.expression.UnmarshalText([]byte(strings.TrimPrefix(string(text), "/")))
}

func (prefix) Syntax() string { return "prefix" }

func (p prefix) String() string {
	return p.expression.String()
}

func (p prefix) hasDate() bool {
	return p.step != 0
}

// expand returns the prefixes of the times from one to another.
func (p prefix) expand(executionTime, from, to time.Time) []string {
	text := p.expression.Render(executionTime)
	if !p.hasDate() {
		return []string{text}
	}
	var prefixes []string
	for t := from.UTC().Truncate(p.step); !t.After(to); t = t.Add(p.step) {
		filled := placeholder.ReplaceAllStringFunc(text, func(match string) string {
			layout, _ := timefmt.Compile(match[len("%{+") : len(match)-1]) // UnmarshalText has compiled it
			return string(layout.Append(nil, t))
		})
		if len(prefixes) == 0 || filled != prefixes[len(prefixes)-1] {
			prefixes = append(prefixes, filled)
		}
	}
	return prefixes
}

// disjoint leaves out each prefix that another covers, so that no key is listed twice.
func disjoint(prefixes []string) (kept []string) {
	for _, candidate := range slices.Sorted(slices.Values(prefixes)) {
		if len(kept) == 0 || !strings.HasPrefix(candidate, kept[len(kept)-1]) {
			kept = append(kept, candidate)
		}
	}
	return kept
}
