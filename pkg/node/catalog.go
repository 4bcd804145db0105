package node

import (
	"fmt"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/config"
)

// Catalog is the nodes, codecs and stores that a binary holds.
type Catalog []*Definition

// Names lists the nodes of a kind.
func (c Catalog) Names(kind Kind) []string {
	var names []string
	for _, definition := range c {
		if definition.Kind == kind {
			names = append(names, definition.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Find looks a node up. Of two with one name, the later stands.
func (c Catalog) Find(kind Kind, name string) (*Definition, error) {
	for _, definition := range slices.Backward(c) {
		if definition.Kind == kind && definition.Name == name {
			return definition, nil
		}
	}
	names := c.Names(kind)
	if suggestion := config.Suggest(name, names); suggestion != "" {
		return nil, fmt.Errorf("there is no %s %q%s", kind, name, suggestion)
	}
	return nil, fmt.Errorf("there is no %s %q; there are: %s", kind, name, strings.Join(names, ", "))
}

// All lists the definitions of a kind, by name.
func (c Catalog) All(kind Kind) []*Definition {
	var all []*Definition
	for _, name := range c.Names(kind) {
		definition, _ := c.Find(kind, name) // the catalog gave the name
		all = append(all, definition)
	}
	return all
}
