// Package syntax parses regular expressions in Logstash's dialect, which is Ruby's (Onigmo),
// into a small tree, and prints that tree for other engines.
//
// The parser resolves all that depends on the dialect: flags, escapes, class operations, letter
// case and group numbers. What is left means the same to any backtracking engine.
package syntax

// Tree is a parsed pattern.
type Tree struct {
	Root Node
	// Names has each capture's name, by its number. Number 0 is the whole match. Names may
	// repeat, and either all captures have one or none has.
	Names []string
}

// Node is one of [Set], [Sequence], [Choice], [Anchor], [*Repeat], [*Capture], [*Atomic],
// [*Look] and [*Backref].
type Node interface {
	isNode()
}

// Sequence matches its parts one after another. An empty one matches the empty text.
type Sequence []Node

// Choice tries its parts in order.
type Choice []Node

// Unbounded is the Max of a [Repeat] that has none.
const Unbounded = -1

// Repeat matches Body from Min to Max times. A possessive repeat is one inside an [Atomic].
type Repeat struct {
	Body     Node
	Min, Max int
	Lazy     bool
}

// Capture records where Body matched. Captures are numbered from 1, in the order of their openings.
type Capture struct {
	Body   Node
	Number int
}

// Atomic matches Body in its first way only.
type Atomic struct {
	Body Node
}

// Look tests whether Body matches next to the position.
type Look struct {
	Body            Node
	Behind, Negated bool
}

// Backref matches the text of the first of these captures that fits.
type Backref struct {
	Numbers    []int
	IgnoreCase bool
}

// Anchor tests the position.
type Anchor uint8

// The anchors. Only \n ends a line, and a word's characters are Unicode's.
const (
	LineStart       Anchor = iota // ^, which does not match after the text's final newline
	LineEnd                       // $
	TextStart                     // \A
	TextEnd                       // \z
	LastLineEnd                   // \Z: the text's end, or just before its final newline
	WordBoundary                  // \b
	NotWordBoundary               // \B
)

func (Set) isNode()      {}
func (Sequence) isNode() {}
func (Choice) isNode()   {}
func (Anchor) isNode()   {}
func (*Repeat) isNode()  {}
func (*Capture) isNode() {}
func (*Atomic) isNode()  {}
func (*Look) isNode()    {}
func (*Backref) isNode() {}
