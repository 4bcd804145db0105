package dissect

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/numastash/numastash/pkg/event"
)

// role is what a key does with its text. Keys act in this order.
type role uint8

const (
	skips role = iota
	sets
	appends
	setsNamed
)

var roles = map[string]role{"?": skips, "*": skips, "": sets, "+": appends, "&": setsNamed}

type key struct {
	written, name string
	field         event.Ref
	role          role
	ordinal       int
	padded        bool
	before, after string // the delimiters
	position      int
	namedBy       int // the position of the key that holds the name for setsNamed, or -1
}

type pattern struct {
	keys []key // as written
	acts []key // in the order in which they act
}

var keySyntax = regexp.MustCompile(`(?s)^%\{([?*+&]*)(.*?)(->)?(?:/(\d{1,6}))?(->)?\}$`)

func (pattern) Syntax() string { return "pattern" }

func (p *pattern) UnmarshalText(text []byte) error {
	before, rest, more := strings.Cut(string(text), "%{")
	if !more {
		return errors.New("the pattern has no key such as %{name}")
	}
	for more {
		inner, after, closed := strings.Cut(rest, "}")
		if !closed {
			return fmt.Errorf("%%{%.40s is never closed", inner)
		}
		k, err := parseKey("%{" + inner + "}")
		if err != nil {
			return err
		}
		if k.after, rest, more = strings.Cut(after, "%{"); more && k.after == "" {
			return fmt.Errorf("there is no delimiter between %s and the next key", k.written)
		}
		k.before, k.position, before = before, len(p.keys), k.after
		p.keys = append(p.keys, k)
	}
	for _, k := range p.keys {
		k.namedBy = slices.IndexFunc(p.keys, func(other key) bool { return other.name == k.name && other.role == skips })
		if k.role != skips {
			p.acts = append(p.acts, k)
		}
	}
	slices.SortStableFunc(p.acts, func(a, b key) int { return cmp.Or(cmp.Compare(a.role, b.role), a.ordinal-b.ordinal) })
	return nil
}

func parseKey(written string) (k key, err error) {
	groups := keySyntax.FindStringSubmatch(written) // any text in braces matches
	k = key{written: written, name: groups[2], padded: groups[3]+groups[5] != ""}
	var known bool
	if k.role, known = roles[groups[1]]; !known {
		return k, fmt.Errorf("%s may start with only one of ?, + and &", written)
	}
	k.ordinal, _ = strconv.Atoi(groups[4])
	if k.role != appends && groups[4] != "" { // none is 0
		k.name, k.ordinal = k.name+"/"+groups[4], 0
	}
	if k.role == skips || k.role == sets && k.name == "" {
		k.role = skips
		return k, nil
	}
	k.field, err = event.ParseRef(k.name)
	return k, err
}

func (p *pattern) cut(pieces []string, text string) ([]string, error) {
	if text == "" {
		return nil, errors.New("it is empty")
	}
	text, found := strings.CutPrefix(text, p.keys[0].before)
	if !found {
		return nil, fmt.Errorf("it does not start with %q", p.keys[0].before)
	}
	for i := range p.keys {
		k := &p.keys[i]
		if k.after == "" {
			return append(pieces, text), nil
		}
		var piece string
		if piece, text, found = strings.Cut(text, k.after); !found {
			return nil, fmt.Errorf("%q does not follow %s", k.after, k.written)
		}
		for k.padded && found {
			text, found = strings.CutPrefix(text, k.after)
		}
		pieces = append(pieces, piece)
	}
	return pieces, nil
}

func (p *pattern) apply(e *event.Event, source *event.Value) error {
	if !source.IsScalar() {
		return fmt.Errorf("it is %s, not a text", source.Kind())
	}
	var buffer [32]string
	pieces, err := p.cut(buffer[:0], source.Text())
	for i := 0; err == nil && i < len(p.acts); i++ {
		err = p.acts[i].act(e, pieces)
	}
	return err
}

func (k *key) act(e *event.Event, pieces []string) error {
	field, text := k.field, pieces[k.position]
	switch k.role {
	case appends:
		if start := e.Stored(field); start.Kind() > event.Null {
			text = start.Text() + cmp.Or(k.before, " ") + text
		}
	case setsNamed:
		var name string
		if k.namedBy >= 0 {
			name = pieces[k.namedBy]
		} else if holder := e.Get(field); holder.IsScalar() {
			name = holder.Text()
		}
		if name == "" {
			return fmt.Errorf("there is no name for %s", k.written)
		}
		field = event.Path(name)
	}
	return e.Set(field, e.NewString(text))
}
