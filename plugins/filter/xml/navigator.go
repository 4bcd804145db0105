package xml

import (
	"time"

	"github.com/antchfx/xmlquery"
	"github.com/antchfx/xpath"
)

// navigator stops at a deadline. The library has none, and takes quadratic time over siblings for | and last().
type navigator struct {
	xmlquery.NodeNavigator
	deadline *deadline
}

type deadline struct {
	at        time.Time
	moves     int
	hasPassed bool
}

func (d *deadline) allowsMove() bool {
	const movesPerLook = 1 << 12
	if d.moves++; d.moves%movesPerLook == 0 {
		d.hasPassed = time.Now().After(d.at)
	}
	return !d.hasPassed
}

func (n *navigator) MoveToNext() bool {
	return n.deadline.allowsMove() && n.NodeNavigator.MoveToNext()
}

func (n *navigator) MoveToPrevious() bool {
	return n.deadline.allowsMove() && n.NodeNavigator.MoveToPrevious()
}

func (n *navigator) MoveToFirst() bool {
	return n.deadline.allowsMove() && n.NodeNavigator.MoveToFirst()
}

func (n *navigator) MoveTo(other xpath.NodeNavigator) bool {
	return n.NodeNavigator.MoveTo(&other.(*navigator).NodeNavigator)
}

func (n *navigator) Copy() xpath.NodeNavigator {
	copied := *n
	return &copied
}
