package grok

import (
	"errors"
	"fmt"
	resyntax "regexp/syntax"
	"strconv"

	vjeantet "github.com/vjeantet/grok"

	"github.com/numastash/numastash/pkg/lang/regex"
	"github.com/numastash/numastash/pkg/lang/regex/syntax"
)

// Without a capture of its own, a match would give the same empty result as a mismatch.
const wholeExpression = "%{EXPRESSION:whole}"

// newLinearMatcher hands vjeantet/grok one finished expression. Its own expansion
// knows no [a][b], merges groups of one name, and turns what is no number into 0.
func newLinearMatcher(expression string) (_ *vjeantet.Grok, groupNames []string, err error) {
	tree, err := syntax.Parse(expression, true)
	if err != nil {
		return nil, nil, err
	}
	if expression, err = tree.RE2(); err != nil {
		return nil, nil, err
	}
	grok, err := vjeantet.NewWithConfig(&vjeantet.Config{SkipDefaultPatterns: true, Patterns: map[string]string{"EXPRESSION": expression}})
	if err == nil {
		_, err = grok.Match(wholeExpression, "") // it compiles on first use, which is not safe for concurrent use
	}
	if refusal, ok := errors.AsType[*resyntax.Error](err); ok {
		err = fmt.Errorf("the pattern is past a limit of RE2, such as 1000 for a repeat count: %s", refusal.Code)
	}
	return grok, tree.Names, err
}

func (p *Pattern) matchLinear(text string, use func(regex.Match)) (bool, error) {
	groups, err := p.linear.Parse(wholeExpression, text)
	if len(groups) == 0 {
		return false, err
	}
	parts := make([]string, 1+len(p.captures))
	for number := 1; number < len(parts); number++ {
		parts[number] = groups[strconv.Itoa(number)]
	}
	use(regex.MatchOf(parts))
	return true, nil
}
