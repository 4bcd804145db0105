package translate

import (
	"fmt"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/regex"
)

type entries = config.Map[string, config.Block]

type entry struct {
	key, json string
}

func fromEntries(written entries) ([]entry, error) {
	all := make([]entry, len(written))
	for i, pair := range written {
		value, err := pair.Value.JSON()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", pair.Key, err)
		}
		all[i] = entry{pair.Key, value}
	}
	return all, nil
}

// dictionary never changes once it is made.
type dictionary struct {
	entries  []entry
	index    map[string]int
	patterns *regex.List       // for REGEX
	replacer *strings.Replacer // for EXACT=false
}

// compile gives a key that comes twice its first place and its last value.
func (s *settings) compile(all []entry) (*dictionary, error) {
	d := &dictionary{index: make(map[string]int, len(all))}
	for _, next := range all {
		if i, known := d.index[next.key]; known {
			d.entries[i] = next
		} else {
			d.index[next.key], d.entries = len(d.entries), append(d.entries, next)
		}
	}
	var patterns, replacements []string
	scratch := event.NewArena(event.DefaultLimits)
	for _, next := range d.entries {
		if s.Regex {
			patterns = append(patterns, next.key)
		} else if !s.Exact && next.key != "" {
			value, err := scratch.Parse(next.json)
			if err != nil {
				return nil, fmt.Errorf("%.100q: %w", next.key, err)
			}
			replacements = append(replacements, next.key, value.Text())
		}
	}
	if s.Regex {
		var err error
		d.patterns, err = regex.CompileList(patterns, regex.Options{Timeout: regex.DefaultTimeout})
		return d, err
	}
	if !s.Exact {
		d.replacer = strings.NewReplacer(replacements...)
	}
	return d, nil
}

func (d *dictionary) lookUp(arena *event.Arena, text string) (*event.Value, error) {
	switch {
	case d.replacer != nil:
		if replaced := d.replacer.Replace(text); replaced != text {
			return arena.NewString(replaced), nil
		}
	case d.patterns != nil:
		i, err := d.patterns.First(text)
		if i < 0 {
			return nil, err
		}
		return arena.Parse(d.entries[i].json)
	default:
		if i, known := d.index[text]; known {
			return arena.Parse(d.entries[i].json)
		}
	}
	return nil, nil
}
