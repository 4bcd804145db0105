// Package javascript is the filter that runs a script on the payload.
package javascript

import (
	"context"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/javascript"
	"github.com/numastash/numastash/plugins/internal/script"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:         "javascript",
	Summary:      "Runs a JavaScript script, to change, split or drop messages.",
	Parses:       true,
	WholePayload: true,
}, build)

type filter struct {
	program *javascript.Program
}

func build(s script.Settings, setup *node.Setup) (node.Filter, error) {
	program, err := javascript.Compile(s, setup)
	return filter{program}, err
}

func (f filter) Apply(ctx context.Context, e *event.Event) error {
	if e.Unparsed() {
		return node.ErrUnparsed
	}
	payload, err := e.Payload()
	if event.IsOverLimit(err) {
		return err
	} else if err != nil { // text
		payload = e.Root()
	}
	rows := payload
	if payload.Kind() != event.Array {
		rows = e.NewArray(payload)
	}
	result, err := f.program.Run(ctx, e, rows)
	if err != nil || len(result.Rows) == 1 && result.Rows[0] == payload {
		return err
	}
	return script.Replace(e, result.Rows, "javascript", result.MetInvalidUTF8)
}
