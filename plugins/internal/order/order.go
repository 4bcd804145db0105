// Package order says how the values of a table sort, and which of them are the same.
package order

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/convert"
)

// Key is a value, made ready to compare. It outlives its event. The zero Key is null.
//
// Null and absent come first, then false, true, numbers by their exact value, RFC 3339 times by their instant, other texts
// byte by byte, and last arrays and objects by their JSON. A text that is a number, as a CSV file has them, sorts as that number.
type Key struct {
	rank rank
	kind event.Kind
	text string
	// rough, if it is not 0, orders two keys of one rank without their texts, unless both have the same.
	rough uint64
}

type rank uint8

const (
	null rank = iota
	boolean
	number
	instant
	text
	collection
)

// KeyOf returns a value's key. It shares memory with the value's payload: see [Key.Clone].
func KeyOf(v *event.Value) Key {
	k := Key{kind: v.Kind(), text: v.Text()}
	switch k.kind {
	case event.Absent, event.Null:
		return Key{}
	case event.Bool:
		k.rank = boolean
	case event.Number, event.String:
		k.rank = text
		if mayBeNumber(k.text) {
			if _, ok := k.decimal(); ok {
				k.rank = number
			} else if _, ok := k.instant(); ok {
				k.rank = instant
			}
		}
	default:
		k.rank = collection
	}
	return k
}

// mayBeNumber spares most texts the cost of a parser's error.
func mayBeNumber(s string) bool {
	s = strings.TrimSpace(s)
	return s != "" && strings.IndexByte("0123456789+-.", s[0]) >= 0
}

func (k Key) decimal() (convert.Decimal, bool) {
	return convert.ParseDecimal(strings.TrimSpace(k.text))
}

// As texts, times with different offsets or lengths of fraction would be out of order.
func (k Key) instant() (time.Time, bool) {
	if len(k.text) < len("2006-01-02T15:04:05Z") || k.text[10] != 'T' {
		return time.Time{}, false
	}
	t, err := time.Parse(time.RFC3339, k.text)
	return t, err == nil
}

const (
	roughBytes = 8
	// ParseFloat misreads the exponent that a number of a hundred thousand digits needs.
	maxRoughDigits = 100
)

// ForSorting pays once for what each of a sort's many comparisons would parse, or fetch from the payload.
func (k Key) ForSorting() Key {
	switch {
	case k.rank == number && len(k.text) <= maxRoughDigits:
		nearest, _ := strconv.ParseFloat(strings.TrimSpace(k.text), 64) // one out of range gives an infinity
		k.rough = orderedBits(nearest)
	case k.rank == instant:
		t, _ := k.instant()
		k.rough = orderedBits(float64(t.UnixMicro()))
	case k.rank == text:
		var start [roughBytes]byte
		copy(start[:], k.text)
		k.rough = binary.BigEndian.Uint64(start[:])
	}
	return k
}

// orderedBits returns integers that are in the order of the floats.
func orderedBits(f float64) uint64 {
	const sign = 1 << 63
	if f < 0 {
		return ^math.Float64bits(f)
	}
	return math.Float64bits(f) | sign
}

// Clone returns a key that does not keep its event's payload alive.
func (k Key) Clone() Key {
	k.text = strings.Clone(k.text)
	return k
}

// IsNull reports whether the value was null or absent.
func (k Key) IsNull() bool {
	return k.rank == null
}

// Text returns the value as [event.Value.Text] would.
func (k Key) Text() string {
	return k.text
}

// Compare returns -1, 0 or 1 as k sorts before, with or after other.
func (k Key) Compare(other Key) int {
	switch {
	case k.rank != other.rank:
		return cmp.Compare(k.rank, other.rank)
	case k.rough != other.rough && k.rough != 0 && other.rough != 0:
		return cmp.Compare(k.rough, other.rough)
	case k.rank == text && k.rough != 0 && other.rough != 0 && len(k.text) <= roughBytes && len(other.text) <= roughBytes:
		return cmp.Compare(len(k.text), len(other.text))
	case k.text == other.text:
		return 0
	}
	switch k.rank { // which says that both parse
	case number:
		a, _ := k.decimal()
		b, _ := other.decimal()
		return a.Compare(b)
	case instant:
		a, _ := k.instant()
		b, _ := other.instant()
		return a.Compare(b)
	default:
		return strings.Compare(k.text, other.text)
	}
}

// CompareFormat breaks the ties of [Key.Compare], such as that between 1, 1.0 and "1".
func (k Key) CompareFormat(other Key) int {
	return cmp.Or(cmp.Compare(k.kind, other.kind), strings.Compare(k.text, other.text))
}

// Value returns the value as it was written.
func (k Key) Value(arena *event.Arena) *event.Value {
	switch k.kind {
	case event.Absent:
		return arena.NewNull()
	case event.String:
		return arena.NewString(k.text)
	default:
		v, _ := arena.Parse(k.text) // it is a value's own JSON
		return v
	}
}

// AppendIdentity appends bytes that are equal for the same value and for no other, also in a row
// of several. Null and absent are the same, and so are 1 and 1.0; the number 7, "7" and "007" all differ.
func AppendIdentity(dst []byte, v *event.Value) []byte {
	kind := max(v.Kind(), event.Null)
	dst = append(dst, byte(kind))
	if kind == event.Null {
		return dst
	}
	if kind == event.Number {
		if d, ok := convert.ParseDecimal(v.Text()); ok {
			return append(d.AppendCanonical(append(dst, 0)), ';')
		}
	}
	written := v.Text()
	return append(binary.AppendUvarint(dst, uint64(len(written))), written...)
}

// Field is a setting: a field to sort by, with a leading - for descending.
type Field struct {
	event.Ref
	Descending bool
}

// UnmarshalText reads the setting.
func (f *Field) UnmarshalText(setting []byte) (err error) {
	name, descending := strings.CutPrefix(string(setting), "-")
	if name == "" {
		return errors.New("a field's name is missing")
	}
	f.Descending = descending
	f.Ref, err = event.ParseRef(name)
	return err
}

// Syntax names the type in the reference pages.
func (Field) Syntax() string { return "field or -field" }

// By is an order of events: by the first field, among equals by the second, and so on.
type By []Field

// AppendKeys appends an event's key for each field.
func (by By) AppendKeys(dst []Key, e *event.Event) []Key {
	for _, field := range by {
		dst = append(dst, KeyOf(e.Get(field.Ref)))
	}
	return dst
}

// Compare compares two events' keys.
func (by By) Compare(a, b []Key) int {
	for i, field := range by {
		if order := a[i].Compare(b[i]); order != 0 && field.Descending {
			return -order
		} else if order != 0 {
			return order
		}
	}
	return 0
}

// Groups gathers members by the values of some fields. Values are the same as [AppendIdentity] has it.
type Groups[Member any] struct {
	By []event.Ref
	// All has each group's members. The groups are in the order of their first ones.
	All [][]Member

	places   map[string]int
	identity []byte
}

// Add puts a member into an event's group.
func (g *Groups[Member]) Add(e *event.Event, member Member) {
	g.identity = g.identity[:0]
	for _, field := range g.By {
		g.identity = AppendIdentity(g.identity, e.Get(field))
	}
	place, known := g.places[string(g.identity)]
	if !known {
		if g.places == nil {
			g.places = map[string]int{}
		}
		place, g.All = len(g.All), append(g.All, nil)
		g.places[string(g.identity)] = place
	}
	g.All[place] = append(g.All[place], member)
}
