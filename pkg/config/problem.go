package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Problem is a wrong setting. Several are joined with [errors.Join].
type Problem struct {
	Name string // the option, then the variable once a [Scope] has named it
	Err  error
}

func (p *Problem) Error() string {
	return p.Name + ": " + p.Err.Error()
}

func (p *Problem) Unwrap() error {
	return p.Err
}

// StepProblem is what is wrong with one step of a chain.
type StepProblem struct {
	Position string // as in 3.then.1
	Filter   string // may be empty
	Err      error
}

func (p *StepProblem) Error() string {
	if p.Filter == "" {
		return fmt.Sprintf("step %s: %v", p.Position, p.Err)
	}
	return fmt.Sprintf("step %s (%s): %v", p.Position, p.Filter, p.Err)
}

func (p *StepProblem) Unwrap() error {
	return p.Err
}

// Wrong attributes each of err's parts to an option, given in upper case. It returns nil for a nil err.
func Wrong(option string, err error) error {
	var problems []error
	for _, part := range Split(err) {
		problems = append(problems, &Problem{Name: option, Err: part})
	}
	return errors.Join(problems...)
}

// Wrongf is [Wrong] with a message.
func Wrongf(option, format string, args ...any) error {
	return Wrong(option, fmt.Errorf(format, args...))
}

// Checks gathers what is wrong with a node's settings, for [errors.Join].
type Checks []error

// WrongIf records a problem of an option if there is one.
func (c *Checks) WrongIf(isWrong bool, option, format string, args ...any) {
	if isWrong {
		*c = append(*c, Wrongf(option, format, args...))
	}
}

// Split returns the errors that were joined into err.
func Split(err error) []error {
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok {
		if err == nil {
			return nil
		}
		return []error{err}
	}
	var parts []error
	for _, part := range joined.Unwrap() {
		parts = append(parts, Split(part)...)
	}
	return parts
}

// Nearest returns the known name that is most like name, and whether it is close enough to be a typo.
func Nearest(name string, known []string) (nearest string, isClose bool) {
	least := 0
	for _, candidate := range known {
		distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate))
		if nearest == "" || distance < least {
			nearest, least = candidate, distance
		}
	}
	return nearest, nearest != "" && least <= min(2, len(name)/2)
}

// isTypo is stricter than [Nearest], because it stops a node for a name that may be another
// program's: HOME is two letters from MODE.
func isTypo(name, known string) bool {
	distance := levenshtein.ComputeDistance(name, known)
	letters := func(text string) []byte { return slices.Sorted(slices.Values([]byte(text))) }
	return distance <= min(2, len(name)/3) || distance == 2 && slices.Equal(letters(name), letters(known))
}

// Suggest returns "; did you mean …?" if a known name is close to name, else "".
func Suggest(name string, known []string) string {
	if nearest, isClose := Nearest(name, known); isClose {
		return fmt.Sprintf("; did you mean %s?", nearest)
	}
	return ""
}

// Position is a line of a file. Line 0 stands for the whole file.
type Position struct {
	File string
	Line int
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}
