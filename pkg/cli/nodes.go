package cli

import (
	"cmp"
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
				return d.Name != name || len(args) == 2 && d.Kind != cmp.Or(kindOfCommand[args[0]], node.Kind(args[0]))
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

// A kind may also be named by the command that serves it.
var kindOfCommand = map[string]node.Kind{"map": node.KindFilter, "transform": node.KindFilter, "reduce": node.KindReducer}
