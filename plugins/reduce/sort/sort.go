// Package sort is the reducer that puts a window's events in order.
package sort

import (
	"cmp"
	"context"
	"slices"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/order"
)

// Node is the reducer's definition.
var Node = node.DefineReducer(node.Info{
	Name:    "sort",
	Summary: "Gives a window's events in the order of some fields.",
}, build)

type settings struct {
	By config.List[order.Field] `required:"true" desc:"The fields to sort by, the first one first. A leading - means descending."`
}

func build(s settings, _ *node.Setup) (node.Reducer, error) {
	return node.Holding(node.TableFunc(s.reduce)), nil
}

func (s settings) reduce(_ context.Context, table *node.Table, out *node.Results) error {
	by := order.By(s.By)
	rows, keys := make([]int, table.Len()), make([]order.Key, 0, table.Len()*len(by))
	for i := range rows {
		rows[i], keys = i, by.AppendKeys(keys, table.Event(i))
	}
	for i := range keys {
		keys[i] = keys[i].ForSorting()
	}
	// Equal rows keep their order.
	slices.SortFunc(rows, func(a, b int) int { return cmp.Or(by.Compare(keys[a*len(by):], keys[b*len(by):]), a-b) })
	for _, row := range rows {
		if err := out.Emit(table.Event(row)); err != nil {
			return err
		}
	}
	return nil
}
