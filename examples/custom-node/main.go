// Command custom-node is numastash with one more filter:
//
//	echo hello | LENGTH_TARGET=size go run ./examples/custom-node map length --local
package main

import (
	"context"
	"os"

	"github.com/numastash/numastash/pkg/cli"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins"
)

type settings struct {
	Source event.Ref `default:"message" desc:"The field to measure."`
	Target event.Ref `required:"true" desc:"Where its length goes."`
}

func (s settings) Apply(_ context.Context, e *event.Event) error {
	return e.Set(s.Target, e.NewInt(int64(len(e.Get(s.Source).Text()))))
}

var length = node.DefineFilter(node.Info{Name: "length", Summary: "Counts a field's bytes."},
	func(s settings, _ *node.Setup) (node.Filter, error) { return s, nil })

func main() {
	os.Exit(cli.Main(append(plugins.Catalog(), length)))
}
