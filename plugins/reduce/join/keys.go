package join

import (
	"encoding/binary"
	"errors"
	"strings"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/convert"
)

// pair is a setting: a key's field on each side.
type pair struct {
	left, right event.Ref
	shared      string // the name, if it is one top-level field on both sides
}

func (p *pair) UnmarshalText(text []byte) error {
	left, right, differ := strings.Cut(strings.Replace(string(text), "==", "=", 1), "=")
	if !differ {
		right = left
	}
	var leftErr, rightErr error
	p.left, leftErr = event.ParseRef(strings.TrimSpace(left))
	p.right, rightErr = event.ParseRef(strings.TrimSpace(right))
	if keys := p.left.Keys(); len(keys) == 1 && p.left.Equal(p.right) {
		p.shared = keys[0]
	}
	return errors.Join(leftErr, rightErr)
}

func (pair) Syntax() string { return "field or field = field" }

// appendKey takes each value as text, so that a database's 7 finds the "7" of a CSV file.
func appendKey(dst []byte, e *event.Event, on []pair, isLeft bool) (_ []byte, hasKey bool) {
	for _, p := range on {
		field := p.right
		if isLeft {
			field = p.left
		}
		v := e.Get(field)
		text := v.Text()
		if v.Kind() <= event.Null || strings.TrimSpace(text) == "" { // a CSV file has no other null
			return dst, false
		}
		if v.Kind() == event.Number && strings.ContainsAny(text, "-.eE") {
			if number, err := convert.ParseRat(text); err == nil {
				places, _ := number.FloatPrec()
				text = number.FloatString(places)
			}
		}
		dst = append(binary.AppendUvarint(dst, uint64(len(text))), text...)
	}
	return dst, true
}
