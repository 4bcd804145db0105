package xmldoc

import (
	"time"

	"github.com/antchfx/xmlquery"
	"github.com/antchfx/xpath"
)

// Navigator evaluates XPaths, and stops at a deadline. The library has none, and takes quadratic time over siblings for | and last().
type Navigator struct {
	xmlquery.NodeNavigator
	deadline *deadline
}

// NewNavigator starts the time.
func NewNavigator(document *xmlquery.Node, timeout time.Duration) *Navigator {
	return &Navigator{*xmlquery.CreateXPathNavigator(document), &deadline{at: time.Now().Add(timeout)}}
}

// TimedOut reports whether a result may be incomplete.
func (n *Navigator) TimedOut() bool {
	return n.deadline.hasPassed
}

// Select returns the nodes that an expression finds. An attribute becomes a node that holds its value.
func (n *Navigator) Select(expression *xpath.Expr) (nodes []*xmlquery.Node) {
	for found := expression.Select(n.Copy()); found.MoveNext(); {
		at := found.Current().(*Navigator)
		node := at.Current()
		if at.NodeType() == xpath.AttributeNode {
			node = &xmlquery.Node{Type: xmlquery.AttributeNode, Data: at.LocalName()}
			xmlquery.AddChild(node, &xmlquery.Node{Type: xmlquery.TextNode, Data: at.Value()})
		}
		nodes = append(nodes, node)
	}
	return nodes
}

type deadline struct {
	at        time.Time
	moves     int
	hasPassed bool
}

func (d *deadline) allowsMove() bool {
	const movesPerLook = 1 << 12
	d.moves++
	if d.moves%movesPerLook == 0 {
		d.hasPassed = time.Now().After(d.at)
	}
	return !d.hasPassed
}

// MoveToNext is that of [xpath.NodeNavigator].
func (n *Navigator) MoveToNext() bool {
	return n.deadline.allowsMove() && n.NodeNavigator.MoveToNext()
}

// MoveToPrevious is that of [xpath.NodeNavigator].
func (n *Navigator) MoveToPrevious() bool {
	return n.deadline.allowsMove() && n.NodeNavigator.MoveToPrevious()
}

// MoveToFirst is that of [xpath.NodeNavigator].
func (n *Navigator) MoveToFirst() bool {
	return n.deadline.allowsMove() && n.NodeNavigator.MoveToFirst()
}

// MoveTo is that of [xpath.NodeNavigator].
func (n *Navigator) MoveTo(other xpath.NodeNavigator) bool {
	return n.NodeNavigator.MoveTo(&other.(*Navigator).NodeNavigator)
}

// Copy is that of [xpath.NodeNavigator].
func (n *Navigator) Copy() xpath.NodeNavigator {
	copied := *n
	return &copied
}
