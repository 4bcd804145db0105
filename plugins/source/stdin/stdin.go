// Package stdin is the source that reads standard input.
package stdin

import (
	_ "embed"

	"github.com/numastash/numastash/pkg/node"
)

//go:embed doc.md
var doc string

// Node is the source's definition.
var Node = node.DefineSource(node.Info{
	Name:       "stdin",
	Summary:    "Reads standard input to its end.",
	Doc:        doc,
	Logstash:   fromLogstash,
	Codec:      "line",
	Batch:      true,
	ReadsStdin: true,
}, build)

func build(_ struct{}, setup *node.Setup) (node.Source, error) {
	return node.Stdin(setup), nil
}
