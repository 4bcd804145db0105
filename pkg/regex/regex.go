// Package regex matches regular expressions in Logstash's dialect, which is Ruby's (Onigmo).
//
// Texts may hold any bytes. One that is not UTF-8 matches as U+FFFD does, and stays as it is
// in captures and in what is not replaced.
package regex

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"

	"github.com/numastash/numastash/pkg/regex/syntax"
)

// DefaultTimeout is for patterns whose time the user cannot set.
const DefaultTimeout = 5 * time.Second

// The ways in which a search can end without an answer.
var (
	ErrTimeout      = errors.New("the pattern ran out of time")
	ErrBacktracking = fmt.Errorf("the pattern needs more than the limit of %d MiB for backtracking", stackSlots*8>>20)
)

// Enough for a group that repeats once for each character of a megabyte.
const stackSlots = 1 << 23

func init() {
	regexp2.SetTimeoutCheckPeriod(10 * time.Millisecond)
}

// Options say how a pattern is read and run.
type Options struct {
	DotAll  bool          // a dot matches a newline too, as under (?m)
	Timeout time.Duration // for one call; zero means none
}

// Regexp is a compiled pattern. It is safe for concurrent use.
type Regexp struct {
	pattern string
	names   []string
	timeout time.Duration
	engine  *regexp2.Regexp
}

// Compile reads a pattern. A construct that is not supported is an error that names it.
func Compile(pattern string, options Options) (*Regexp, error) {
	tree, err := syntax.Parse(pattern, options.DotAll)
	if err != nil {
		return nil, err
	}
	engine, err := regexp2.Compile(tree.Regexp2(), regexp2.OptionMaxBacktrackingStackSize(stackSlots))
	if err != nil {
		return nil, fmt.Errorf("the pattern does not compile: %.200w", err)
	}
	if options.Timeout > 0 {
		engine.MatchTimeout = options.Timeout
	}
	return &Regexp{pattern: pattern, names: tree.Names, timeout: options.Timeout, engine: engine}, nil
}

var spaceQuoter = strings.NewReplacer(" ", `\ `, "\t", `\t`, "\n", `\n`, "\r", `\r`, "\f", `\f`, "#", `\#`, "-", `\-`, "&", `\&`)

// Quote returns a pattern that matches the text, under any flags and in a class too.
func Quote(text string) string {
	return spaceQuoter.Replace(regexp.QuoteMeta(string([]rune(text))))
}

// String returns the pattern as it was written.
func (re *Regexp) String() string {
	return re.pattern
}

// Names returns each capture's name by its number, as [syntax.Tree] has them. They must not be changed.
func (re *Regexp) Names() []string {
	return re.names
}

// MatchString reports whether the pattern matches anywhere in the text.
func (re *Regexp) MatchString(text string) (bool, error) {
	matched, err := re.engine.MatchString(text)
	return matched, ownError(err)
}

func ownError(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, regexp2.ErrMatchTimeout):
		return ErrTimeout
	case errors.Is(err, regexp2.ErrBacktrackingStackLimit):
		return ErrBacktracking
	default:
		return err
	}
}
