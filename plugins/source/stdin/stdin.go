// Package stdin is the source that reads standard input.
package stdin

import (
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the source's definition.
var Node = node.DefineSource(node.Info{
	Name:       "stdin",
	Summary:    "Reads standard input to its end.",
	Logstash:   fromLogstash,
	Codec:      "line",
	Batch:      true,
	ReadsStdin: true,
}, build)

func build(s node.ECS, setup *node.Setup) (node.Source, error) {
	setup.Traits.KeepsOriginal = s.UsesECS(setup)
	return node.Stdin(setup), nil
}

var fromLogstash = []logstash.Import{{
	Codec:  "line",
	Fields: []logstash.Field{{Name: "[host]", ECSName: "[host][hostname]", Value: logstash.PodName}},
}}
