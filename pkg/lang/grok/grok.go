// Package grok compiles and matches Logstash's grok patterns: regular expressions in which
// %{NAME:field:type} stands for a pattern of a library.
package grok

import (
	"time"

	vjeantet "github.com/vjeantet/grok"

	"github.com/numastash/numastash/pkg/lang/regex"
)

// Engine is a way to match. The zero Engine is [Backtracking].
type Engine string

// The engines.
const (
	Backtracking Engine = "backtracking" // all of the dialect
	RE2          Engine = "re2"          // linear time, without look-around, atomic groups and back-references
)

// Options say how a pattern is compiled.
type Options struct {
	Engine Engine
	// CaptureUnnamed makes %{NAME} capture into the field NAME.
	CaptureUnnamed bool
}

// Pattern is a compiled pattern. It matches anywhere in a text, and its dot matches a newline.
// It is safe for concurrent use.
type Pattern struct {
	captures     []Capture // the group number n is at n-1
	backtracking *regex.Regexp
	linear       *vjeantet.Grok
}

// Compile expands and compiles a pattern.
func (l Library) Compile(pattern string, options Options) (*Pattern, error) {
	x := expansion{library: l, captureUnnamed: options.CaptureUnnamed}
	if err := x.write(pattern); err != nil {
		return nil, err
	}
	p := &Pattern{}
	var names []string
	var err error
	if options.Engine == RE2 {
		p.linear, names, err = newLinearMatcher(x.out.String())
	} else if p.backtracking, err = regex.Compile(x.out.String(), regex.Options{DotAll: true, Parses: true}); err == nil {
		names = p.backtracking.Names()
	}
	if err != nil {
		return nil, err
	}
	for _, name := range names[1:] {
		if name == "" {
			break // no group has a name
		}
		capture, err := parseCapture(name)
		if err != nil {
			return nil, err
		}
		p.captures = append(p.captures, capture)
	}
	return p, nil
}

// Captures lists what the pattern captures, in the written order. They must not be changed.
func (p *Pattern) Captures() []Capture {
	return p.captures
}

// Match looks for the pattern in a text, and calls use if it is there. The first of [Pattern.Captures] has the number 1.
// RE2 reports a capture that took no part as an empty one, and its spans are not those of the text.
//
// A timeout above zero stops a backtracking search with [regex.ErrTimeout].
func (p *Pattern) Match(text string, timeout time.Duration, use func(regex.Match)) (bool, error) {
	if p.linear != nil {
		return p.matchLinear(text, use)
	}
	return p.backtracking.Find(text, timeout, use)
}

// Setting is an option that holds a pattern, made of the built-in ones, whose captures are not used.
type Setting struct {
	*Pattern
}

// UnmarshalText compiles the pattern.
func (s *Setting) UnmarshalText(text []byte) (err error) {
	s.Pattern, err = Builtin(Backtracking, Legacy).Compile(string(text), Options{Engine: Backtracking})
	return err
}

// Syntax names the type in the reference pages.
func (Setting) Syntax() string { return "pattern" }
