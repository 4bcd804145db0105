package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/internal/tool/reference"
	"github.com/numastash/numastash/pkg/node"
)

func (a *app) nodesCommand() *cobra.Command {
	var names []string
	for _, definition := range a.catalog {
		names = append(names, definition.Name)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	return &cobra.Command{
		Use:       "nodes [[KIND] NODE]",
		Short:     "List the nodes, or one node's options",
		Example:   "  numastash nodes\n  numastash nodes grok\n  numastash nodes sink file",
		Args:      cobra.MaximumNArgs(2),
		ValidArgs: names,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				reference.WriteList(a.console.Stdout, a.catalog)
				return nil
			}
			name := args[len(args)-1]
			found := slices.DeleteFunc(slices.Clone(a.catalog), func(d *node.Definition) bool {
				return d.Name != name || len(args) == 2 && d.Kind != kindNamed(args[0])
			})
			if len(found) == 0 && len(args) == 2 {
				return withStatus(exitUsage, fmt.Errorf("there is no %s %q", args[0], name))
			} else if len(found) == 0 {
				return withStatus(exitUsage, fmt.Errorf("there is no node %q%s", name, config.Suggest(name, names)))
			}
			for i, definition := range found {
				if i > 0 {
					fmt.Fprintln(a.console.Stdout)
				}
				reference.WriteOptions(a.console.Stdout, definition)
			}
			return nil
		},
	}
}

// kindNamed also takes the commands that serve a filter or a reducer.
func kindNamed(word string) node.Kind {
	switch word {
	case "map", "transform":
		return node.KindFilter
	case "reduce":
		return node.KindReducer
	default:
		return node.Kind(word)
	}
}
