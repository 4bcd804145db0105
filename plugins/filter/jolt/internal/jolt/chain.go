// Package jolt runs Jolt specifications on the event's tree, so key order and numbers' digits are kept.
//
// An operation walks its compiled spec and the data side by side. A [run] holds the keys that
// have matched on the way down, which is what &, $, # and @ refer to.
package jolt

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/regex"
)

// Chain is a compiled list of operations. It is safe for concurrent use.
type Chain struct {
	// Warnings name what is doubtful in the spec, but which Jolt allows.
	Warnings []string

	operations []operation
	context    dictionary
	separators map[string]*regex.Regexp // those that the spec gives to split
	maxBytes   int
	runs       sync.Pool
}

// operation returns a tree that shares no array or object with the payload, and may change any other that it is given.
type operation interface {
	apply(r *run, v *event.Value) *event.Value
}

func compilers() map[string]func(place, *event.Value) operation {
	return map[string]func(place, *event.Value) operation{
		"shift":            asOperation(compileShift),
		"default":          compileDefault,
		"remove":           asOperation(compileRemove),
		"cardinality":      asOperation(compileCardinality),
		"sort":             nil, // it has no spec
		"modify-overwrite": asOperation(always.compile),
		"modify-default":   asOperation(ifNull.compile),
		"modify-define":    asOperation(ifAbsent.compile),
	}
}

func asOperation[O operation](compile func(place, *event.Value) O) func(place, *event.Value) operation {
	return func(at place, spec *event.Value) operation { return compile(at, spec) }
}

// Compile reads a list of operations, or a single one, and names each mistake with its path.
// The context, which may be nil, is what ^ reads. maxBytes bounds the work on one payload.
// The chain keeps both trees, so their arena must not be recycled.
func Compile(spec, context *event.Value, maxBytes int) (*Chain, error) {
	c := &Chain{context: newDictionary(context), separators: map[string]*regex.Regexp{}, maxBytes: maxBytes}
	c.runs.New = func() any { return &run{chain: c} }
	shared := &compiler{chain: c, constants: event.NewArena(event.DefaultLimits), functions: functions()}
	top := place{compiler: shared, stars: make([]int, rootFrames)}
	switch {
	case spec.Kind() == event.Object:
		c.add(top, spec)
	case spec.Len() == 0:
		return nil, errors.New(`needs a list of operations, such as [{"operation": "shift", "spec": {"from": "to"}}]`)
	}
	for i, entry := range spec.Elements() {
		c.add(top.element(i), entry)
	}
	if err := errors.Join(top.mistakes...); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Chain) add(at place, entry *event.Value) {
	name, spec := entry.Field("operation"), entry.Field("spec")
	if name.Kind() != event.String {
		at.field("operation").refusef(`it is %s, but each entry needs a name, as in {"operation": "shift", "spec": {"from": "to"}}`, name.Kind())
		return
	}
	known, plain := compilers(), name.Text()
	if strings.HasPrefix(plain, "modify-") {
		plain = strings.TrimSuffix(plain, "-beta")
	}
	switch compile, found := known[plain]; {
	case !found:
		names := slices.Sorted(maps.Keys(known))
		hint := cmp.Or(config.Suggest(plain, names), "; there are: "+strings.Join(names, ", "))
		at.field("operation").refusef("there is no operation %q%s", name.Text(), hint)
	case compile == nil:
		c.operations = append(c.operations, sorter{})
	case spec.Kind() != event.Object:
		at.field("spec").refusef("it is %s, not an object", spec.Kind())
	default:
		c.operations = append(c.operations, compile(at.field("spec"), spec))
	}
}

// Apply returns what the chain makes of a payload, which it never changes.
// A result that equals the payload is the payload itself.
func (c *Chain) Apply(arena *event.Arena, payload *event.Value) (*event.Value, error) {
	r := c.runs.Get().(*run)
	defer c.runs.Put(r)
	r.Arena, r.payload, r.err = arena, payload, nil
	r.budget = budget{left: c.maxBytes}
	v := payload
	for i, op := range c.operations {
		r.enterRoot(v)
		v = op.apply(r, v)
		if r.err != nil {
			return nil, fmt.Errorf("operation [%d]: %w", i, r.err)
		}
	}
	switch {
	case v.Equal(payload):
		return payload, nil
	case isDeeper(v, arena.Limits().Depth):
		return nil, fmt.Errorf("the result is %w", arena.Limits().TooDeep())
	default:
		return v, nil
	}
}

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
