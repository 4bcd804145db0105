package event

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Layout is a fixed list of fields, for a parser that makes the same ones of every message.
// Fields with one parent must stand together, and none may be in @metadata.
type Layout struct {
	fields []Ref
	named  []int // the positions of the fields that are not zero
	// between[i][j] is the JSON from the value of named field i-1 to that of named field j. Row 0 opens the object, and the last column closes it.
	between [][]fragment
	depth   int
}

// fragment is a text that is written for every event. A short one is copied whole with its padding, which needs no call.
type fragment struct {
	text   string
	padded [shortBytes]byte
}

func newFragment(text string) fragment {
	f := fragment{text: text}
	copy(f.padded[:], text)
	return f
}

func (f *fragment) appendTo(dst []byte) []byte {
	if len(f.text) > shortBytes || cap(dst)-len(dst) < shortBytes {
		return append(dst, f.text...)
	}
	return appendShort(dst, &f.padded, len(f.text))
}

// Scalar is the value for one of a layout's fields. The zero Scalar leaves the field out.
type Scalar struct {
	Text string
	// IsJSON says that Text is a whole JSON value, no deeper than an object of objects of arrays.
	IsJSON bool
	// IsDefault keeps a value that the event has.
	IsDefault bool
}

// QuotedScalar is for a text that is written again and again.
func QuotedScalar(text string) Scalar {
	if text == "" || !utf8.ValidString(text) {
		return Scalar{Text: text}
	}
	return Scalar{Text: string(AppendQuoted(nil, text)), IsJSON: true}
}

const maxScalarDepth = 3

// NewLayout compiles a layout. A zero field is never written.
func NewLayout(fields ...Ref) *Layout {
	l := &Layout{fields: fields}
	var named []Ref
	for i, field := range fields {
		if !field.IsZero() {
			l.named, named = append(l.named, i), append(named, field)
		}
	}
	for _, from := range slices.Concat([]Ref{{}}, named) {
		var row []fragment
		for _, to := range slices.Concat(named, []Ref{{}}) {
			row = append(row, newFragment(jsonBetween(from.Keys(), to.Keys())))
		}
		l.between, l.depth = append(l.between, row), max(l.depth, len(from.Keys())+maxScalarDepth)
	}
	return l
}

func jsonBetween(from, to []string) string {
	shared := 0
	for shared < min(len(from), len(to))-1 && from[shared] == to[shared] {
		shared++
	}
	if len(to) == 0 {
		return strings.Repeat("}", len(from))
	}
	text := []byte("{")
	if len(from) > 0 {
		text = []byte(strings.Repeat("}", len(from)-1-shared) + ",")
	}
	for _, parent := range to[shared : len(to)-1] {
		text = append(AppendQuoted(text, parent), ":{"...)
	}
	return string(append(AppendQuoted(text, to[len(to)-1]), ':'))
}

// Set writes a value into each field, and returns the first error. An event that has only the first field
// is written straight as JSON, which is faster than a tree.
func (l *Layout) Set(e *Event, values []Scalar) (err error) {
	root := e.Root()
	if root.Len() == 1 && l.fields[0].isTop() && root.members[0].key == l.fields[0].path.key && values[0].Text != "" && l.rewrite(e, values) {
		return nil
	}
	for i, scalar := range values {
		field, value := l.fields[i], e.NewString(scalar.Text)
		if scalar.Text == "" || field.IsZero() || scalar.IsDefault && e.Stored(field).Kind() > Null {
			continue
		}
		if scalar.IsJSON {
			value, _ = e.Parse(scalar.Text) // Set refuses none
		}
		if setErr := e.Set(field, value); !scalar.IsDefault {
			err = cmp.Or(err, setErr)
		}
	}
	return err
}

func (l *Layout) rewrite(e *Event, values []Scalar) bool {
	var enc encoder
	payload := e.buildIn(e.LayoutScratch, e.expected, func(dst []byte) []byte {
		row := l.between[0]
		for i, position := range l.named {
			scalar := &values[position]
			if scalar.Text == "" {
				continue
			}
			dst, row = row[i].appendTo(dst), l.between[i+1]
			if scalar.IsJSON {
				dst = append(dst, scalar.Text...)
			} else {
				dst = enc.string(dst, scalar.Text)
			}
		}
		return row[len(l.named)].appendTo(dst)
	})
	if enc.metInvalidUTF8 || l.depth > e.limits.Depth { // the tree knows what to do then
		return false
	}
	e.in.Payload = payload
	e.in.markWritten(l.depth)
	e.root, e.wrapped, e.replaced, e.expected = nil, false, false, len(payload)
	return true
}
