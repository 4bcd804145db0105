// Package plugins holds the one list of built-in nodes.
package plugins

import (
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/filter/drop"
	"github.com/numastash/numastash/plugins/filter/key"
)

// Catalog returns the built-in nodes. Append your own to build another binary.
func Catalog() node.Catalog {
	return node.Catalog{
		drop.Node,
		key.Node,
	}
}
