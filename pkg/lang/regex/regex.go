// Package regex matches regular expressions in Logstash's dialect, which is Ruby's (Onigmo).
//
// Texts may hold any bytes. One that is not UTF-8 matches as U+FFFD does, and stays as it is
// in captures and in what is not replaced.
package regex

import (
	"regexp"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/lang/regex/bytecode"
	"github.com/numastash/numastash/pkg/lang/regex/syntax"
)

// DefaultTimeout is for patterns whose time the user cannot set.
const DefaultTimeout = 5 * time.Second

// The ways in which a search can end without an answer.
var (
	ErrTimeout      = bytecode.ErrTimeout
	ErrBacktracking = bytecode.ErrBacktracking
)

// Options say how a pattern is read and run.
type Options struct {
	DotAll  bool          // a dot matches a newline too, as under (?m)
	Timeout time.Duration // for one call; zero means none
	// Parses says that the pattern usually matches from a text's start. That is then faster, and takes up to 1 MiB for each core.
	Parses bool
	// General passes over the faster engine, so that tests and benchmarks can compare the two.
	General bool
}

// Regexp is a compiled pattern. It is safe for concurrent use.
type Regexp struct {
	names   []string
	timeout time.Duration
	program *bytecode.Program
	general *general // for a pattern that has no program
}

// Compile reads a pattern. A construct that is not supported is an error that names it.
func Compile(pattern string, options Options) (*Regexp, error) {
	tree, err := syntax.Parse(pattern, options.DotAll)
	if err != nil {
		return nil, err
	}
	re := &Regexp{names: tree.Names, timeout: options.Timeout}
	if !options.General {
		if re.program, err = bytecode.Compile(tree); err == nil {
			re.program.Parses = options.Parses
			return re, nil
		}
	}
	if re.general, err = newGeneral(tree); err != nil {
		return nil, err
	}
	return re, nil
}

// IsGeneral reports whether the pattern has something that only the slower, general engine can match.
func (re *Regexp) IsGeneral() bool {
	return re.program == nil
}

var spaceQuoter = strings.NewReplacer(" ", `\ `, "\t", `\t`, "\n", `\n`, "\r", `\r`, "\f", `\f`, "#", `\#`, "-", `\-`, "&", `\&`)

// Quote returns a pattern that matches the text, under any flags and in a class too.
func Quote(text string) string {
	return spaceQuoter.Replace(regexp.QuoteMeta(string([]rune(text))))
}

// Names returns each capture's name by its number, as [syntax.Tree] has them. They must not be changed.
func (re *Regexp) Names() []string {
	return re.names
}
