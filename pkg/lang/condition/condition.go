// Package condition compiles tests on events. Its one grammar, which docs/conditions.md
// describes, takes Logstash's, DataFlow V2's and supOS's syntax.
package condition

import (
	"github.com/numastash/numastash/pkg/event"
)

// Condition is a compiled condition. It is safe for concurrent use.
type Condition struct {
	text string
	test test
}

type test func(e *event.Event) (bool, error)

// Parse compiles a condition. An error gives the column.
func Parse(text string) (Condition, error) {
	return parse(text, &ownRules)
}

func parse(text string, rules *typeRules) (Condition, error) {
	p := parser{scanner: scanner{text: text}, literals: event.NewArena(event.DefaultLimits), rules: rules}
	compiled := p.expression(0)
	p.skipSpace()
	if p.rest() != "" {
		p.expected("an operator such as ==, in, and, or")
	}
	return Condition{text, compiled}, p.err
}

// Holds tests an event. It fails where there is no true answer, as for "abc" < 5.
func (c Condition) Holds(e *event.Event) (bool, error) {
	return c.test(e)
}

// UnmarshalText makes Condition a type of setting.
func (c *Condition) UnmarshalText(text []byte) (err error) {
	*c, err = Parse(string(text))
	return err
}

// Syntax names the type in the reference pages.
func (Condition) Syntax() string { return "condition" }

// String returns the condition as it was written.
func (c Condition) String() string {
	return c.text
}
