package join

import "github.com/numastash/numastash/pkg/event"

// names knows the fields of both inputs, so that a right field has the same name in all of a window's results.
type names struct {
	left, right map[string]bool
	given       map[string]string
}

func (n *names) note(e *event.Event, isLeft bool) {
	if n.given == nil {
		n.left, n.right, n.given = map[string]bool{}, map[string]bool{}, map[string]string{}
	}
	side := n.right
	if isLeft {
		side = n.left
	}
	for name := range e.Root().Fields() {
		side[name] = true
	}
}

func (n *names) ofRight(name, prefix string) string {
	if !n.left[name] {
		return name
	}
	if n.given[name] == "" {
		free := prefix + name
		for n.left[free] || n.right[free] {
			free = prefix + free
		}
		n.given[name], n.right[free] = free, true
	}
	return n.given[name]
}
