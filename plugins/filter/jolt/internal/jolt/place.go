package jolt

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/numastash/numastash/pkg/event"
)

// compiler is what all places of one spec share.
type compiler struct {
	chain     *Chain
	constants *event.Arena
	functions map[string]function
	mistakes  []error
}

// place is where in the spec the compiler is.
type place struct {
	*compiler
	path  string
	stars []int // in each key that will have matched by then, outermost first
}

func (p place) field(key string) place {
	if key == "" || strings.ContainsFunc(key, func(c rune) bool { return !isWordCharacter(c) && c != '_' && c != '-' }) {
		p.path += fmt.Sprintf("[%q]", key)
	} else {
		p.path = strings.TrimPrefix(p.path+"."+key, ".")
	}
	return p
}

func (p place) element(i int) place {
	p.path += fmt.Sprintf("[%d]", i)
	return p
}

// below is the place under a key with that many stars.
func (p place) below(stars int) place {
	p.stars = append(slices.Clip(p.stars), stars)
	return p
}

func (p place) refusef(format string, args ...any) {
	p.mistakes = append(p.mistakes, fmt.Errorf("%s: %s", p.path, fmt.Sprintf(format, args...)))
}

// level reads how many keys a reference goes up.
func (p place) level(digits, reference string) int {
	level := parseIndex(digits)
	switch {
	case level < 0:
		p.refusef("%s needs a number where it has %q", reference, digits)
	case level >= len(p.stars):
		p.refusef("%s goes above the root, which is %d up from here", reference, len(p.stars)-rootFrames)
	default:
		return level
	}
	return 0
}

func isWordCharacter(c rune) bool {
	return unicode.IsLetter(c) || unicode.IsDigit(c)
}
