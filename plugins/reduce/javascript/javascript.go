// Package javascript is the reducer that runs a script on a whole window.
package javascript

import (
	"context"

	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/javascript"
	"github.com/numastash/numastash/plugins/internal/script"
)

// Node is the reducer's definition.
var Node = node.DefineReducer(node.Info{
	Name:         "javascript",
	Summary:      "Runs a JavaScript script with all of a window's events as dataList.",
	WholePayload: true,
}, build)

type reducer struct {
	program *javascript.Program
}

func build(s script.Settings, setup *node.Setup) (node.Reducer, error) {
	program, err := javascript.Compile(s, setup)
	return node.Holding(reducer{program}), err
}

func (r reducer) Reduce(ctx context.Context, table *node.Table, out *node.Results) error {
	holder := out.New()
	rows := holder.NewArray()
	for _, e := range table.Events {
		row, err := e.Payload()
		if err != nil { // text
			row = e.Root()
		}
		rows.Append(holder.Adopt(row))
	}
	result, err := r.program.Run(ctx, holder, rows)
	if err != nil {
		return err
	}
	for _, row := range result.Rows {
		e := table.Event(0) // a new result would end the life of the rows
		e.SetPayload(e.Adopt(row))
		if result.MetInvalidUTF8 {
			e.FailCharset("javascript")
		}
		if err := out.Emit(e); err != nil {
			return err
		}
	}
	return nil
}
