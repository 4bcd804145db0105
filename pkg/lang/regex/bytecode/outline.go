package bytecode

import (
	"slices"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/lang/regex/syntax"
)

// outline is a looser form of a pattern, as an automaton that reads a text backwards. It takes all that the
// pattern takes: it ignores look-around and atomic groups, counts little, and treats all wide characters alike.
type outline struct {
	places []place
	entry  int32
	// Bytes of one kind are alike to every place.
	kinds   [256]uint8
	samples []byte // one byte of each kind
}

// place takes one of its bytes, or else leads to next and other without taking any. The first is the pattern's start.
type place struct {
	bytes       byteSet
	takes       bool
	atLineEnd   bool
	next, other int32
}

// More copies would make the outline more exact, and give the prefilter more states.
const maxCopies = 4

func newOutline(root syntax.Node) *outline {
	o := &outline{places: []place{{}}}
	o.entry = o.node(root, 0)
	o.findKinds()
	return o
}

func (o *outline) findKinds() {
	var newline byteSet
	newline.add('\n')
	seen := map[byteSet]bool{}
	for _, p := range append([]place{{bytes: newline}}, o.places...) {
		if !seen[p.bytes] {
			seen[p.bytes] = true
			o.partition(p.bytes)
		}
	}
}

func (o *outline) partition(set byteSet) {
	type kind struct {
		before uint8
		inSet  bool
	}
	var kinds []kind
	o.samples = o.samples[:0]
	for b := range o.kinds {
		k := kind{o.kinds[b], set.has(b)}
		if !slices.Contains(kinds, k) {
			kinds, o.samples = append(kinds, k), append(o.samples, byte(b))
		}
		o.kinds[b] = uint8(slices.Index(kinds, k))
	}
}

func (o *outline) add(p place) int32 {
	o.places = append(o.places, p)
	return int32(len(o.places) - 1)
}

func (o *outline) node(node syntax.Node, next int32) int32 {
	switch n := node.(type) {
	case syntax.Set:
		return o.set(n, next)
	case syntax.Sequence:
		for _, part := range n {
			next = o.node(part, next)
		}
	case syntax.Choice:
		entry := o.node(n[0], next)
		for _, branch := range n[1:] {
			entry = o.add(place{next: entry, other: o.node(branch, next)})
		}
		return entry
	case syntax.Anchor:
		if n == syntax.LineEnd || n == syntax.TextEnd || n == syntax.LastLineEnd {
			return o.add(place{atLineEnd: true, next: next, other: next})
		}
	case *syntax.Repeat:
		return o.repeat(n, next)
	case *syntax.Capture:
		return o.node(n.Body, next)
	case *syntax.Atomic:
		return o.node(n.Body, next)
	}
	return next
}

func (o *outline) set(set syntax.Set, next int32) int32 {
	bytes := newClass(set).bytes()
	if bytes.has(utf8.RuneSelf) { // any run of high bytes may be one character
		rest := o.add(place{})
		wide := o.add(place{takes: true, bytes: bytes.and(byteSet{2: ^uint64(0), 3: ^uint64(0)}), next: rest})
		o.places[rest] = place{next: next, other: wide}
		return o.add(place{next: wide, other: o.add(place{takes: true, bytes: bytes.and(byteSet{^uint64(0), ^uint64(0)}), next: next})})
	}
	return o.add(place{takes: true, bytes: bytes, next: next})
}

func (o *outline) repeat(n *syntax.Repeat, next int32) int32 {
	copies := min(n.Min, 1)
	if _, isSet := n.Body.(syntax.Set); isSet {
		copies = min(n.Min, maxCopies)
	}
	entry := next
	switch n.Max {
	case copies:
	case 1:
		entry = o.add(place{next: next, other: o.node(n.Body, next)})
	default:
		entry = o.add(place{})
		body := o.node(n.Body, entry)
		o.places[entry] = place{next: next, other: body}
		if copies > 0 {
			entry, copies = body, copies-1
		}
	}
	for range copies {
		entry = o.node(n.Body, entry)
	}
	return entry
}
