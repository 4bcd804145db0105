// Package late is the filter that finds the events that a reducer on a cluster would never get.
package late

import (
	"context"
	"errors"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:       "late",
	Summary:    "Fails the events that are older than the watermark, which Numaflow would drop in front of a reducer.",
	FailureTag: node.Late,
}, build)

var errLate = errors.New("the watermark has passed its event time: raise watermark.maxDelay")

func build(struct{}, *node.Setup) (node.Filter, error) {
	return node.FilterFunc(func(_ context.Context, e *event.Event) error {
		if e.IsLate() {
			return errLate
		}
		return nil
	}), nil
}
