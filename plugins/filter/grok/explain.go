package grok

import (
	"fmt"
	"strings"
)

// explain tells a trace how far a pattern got.
func (f *filter) explain(index int, pattern, text string) {
	m := f.library.Explain(pattern, text)
	matched, within, rest := "nothing", "", "the end of the text"
	if m.Matched != "" {
		matched = "`" + m.Matched + "`"
	}
	if len(m.Within) > 0 {
		within = " (in " + strings.Join(m.Within, " › ") + ")"
	}
	if m.Rest != "" {
		rest = "`" + m.Rest + "`"
	}
	f.tracer.Note(fmt.Sprintf("pattern %d matches %s", index+1, matched))
	f.tracer.Note("  then wants `" + m.Wanted + "`" + within)
	f.tracer.Note("  but meets " + rest)
}
