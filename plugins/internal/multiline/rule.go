// Package multiline is the rule by which codecs join lines.
package multiline

import (
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/grok"
	"github.com/numastash/numastash/pkg/lang/regex"
)

// Rule is the settings of a codec that joins lines.
type Rule struct {
	MultilinePattern grok.Setting `desc:"A regular expression or grok pattern that tells which lines belong to another."`
	MultilineNegate  bool         `default:"false" desc:"Whether the lines that do not match the pattern belong to another line, and not those that do."`
	MultilineWhat    string       `default:"previous" oneof:"previous,next" desc:"Whether such a line belongs to the previous line or to the next."`
}

// IsSet reports whether there is a pattern.
func (r *Rule) IsSet() bool {
	return r.MultilinePattern.Pattern != nil
}

// JoinsToNext reports whether a line that joins belongs to the one after it.
func (r *Rule) JoinsToNext() bool {
	return r.MultilineWhat == "next"
}

// Joins reports whether a line belongs to another.
func (r *Rule) Joins(line []byte) (bool, error) {
	matches, err := r.MultilinePattern.Match(event.View(line), regex.DefaultTimeout, func(regex.Match) {})
	return matches != r.MultilineNegate && err == nil, err
}
