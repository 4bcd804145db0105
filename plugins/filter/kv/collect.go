package kv

import (
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/plugins/internal/edit"
)

// collector cleans and chooses one event's pairs.
type collector struct {
	*filter
	arena            *event.Arena
	include, exclude []string
	prefix           string
	depth            int
	count            int // the pairs so far, at any depth
	pairs            *event.Value
	seen             map[[2]string]bool
}

func (f *filter) newCollector(e *event.Event) collector {
	c := collector{filter: f, arena: e.Arena, prefix: f.Prefix.Render(e), pairs: e.NewObject()}
	for _, key := range f.IncludeKeys {
		c.include = append(c.include, key.Render(e))
	}
	for _, key := range f.ExcludeKeys {
		c.exclude = append(c.exclude, key.Render(e))
	}
	return c
}

func (c *collector) collect(text string) error {
	s, err := c.grammar.scan(text)
	for key, value, ok := s.next(); ok && err == nil; key, value, ok = s.next() {
		if value != "" || c.AllowEmptyValues {
			err = c.add(key, value)
		}
	}
	return err
}

func (c *collector) add(key, text string) error {
	key = c.clean(key, &c.TrimKey, &c.RemoveCharKey, c.TransformKey)
	if c.include != nil && !slices.Contains(c.include, key) || slices.Contains(c.exclude, key) {
		return nil
	}
	key, text = c.prefix+key, c.clean(text, &c.TrimValue, &c.RemoveCharValue, c.TransformValue)
	if !c.AllowDuplicateValues && c.isRepeat(key, text) {
		return nil
	}
	c.count++
	if c.arena.Limits().Exceeded(c.count) {
		return c.arena.Limits().TooManyValues()
	}
	value, err := c.value(text)
	if err != nil {
		return err
	}
	switch earlier := c.pairs.Field(key); earlier.Kind() {
	case event.Absent:
		c.pairs.Put(key, value)
	case event.Array:
		earlier.Append(value)
	default:
		c.pairs.Put(key, c.arena.NewArray(earlier, value))
	}
	return nil
}

func (c *collector) isRepeat(key, text string) bool {
	if c.seen == nil {
		c.seen = map[[2]string]bool{}
	}
	known := len(c.seen)
	c.seen[[2]string{key, text}] = true
	return len(c.seen) == known
}

func (c *collector) value(text string) (*event.Value, error) {
	if c.Recursive {
		inner := *c
		inner.pairs, inner.seen, inner.depth = c.arena.NewObject(), nil, c.depth+1
		if inner.depth > c.arena.Limits().Depth {
			return nil, c.arena.Limits().TooDeep()
		}
		err := inner.collect(text)
		c.count = inner.count
		if err != nil || inner.pairs.Len() > 0 {
			return inner.pairs, err
		}
	}
	return c.arena.NewString(text), nil
}

func (c *collector) clean(text string, trim, remove *charset, letterCase string) string {
	if trim.set != nil {
		text = strings.TrimFunc(text, trim.has)
	}
	if remove.set != nil && strings.ContainsFunc(text, remove.has) {
		text = strings.Join(strings.FieldsFunc(text, remove.has), "")
	}
	switch letterCase {
	case "lowercase":
		return edit.Lower(c.arena, text)
	case "uppercase":
		return edit.Upper(c.arena, text)
	case "capitalize":
		return edit.Capital(c.arena, text)
	default:
		return text
	}
}
