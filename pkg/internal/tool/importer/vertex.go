package importer

import (
	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
)

// vertex is a source, a chain or a sink: a numastash node, or else one of Numaflow's built-ins.
type vertex struct {
	at                     config.Position
	name, comment          string
	role                   string // its key in the resource: source, udf or sink
	container, transformer *container
	builtIn                *yaml.Node
	steps                  []*yaml.Node // of its chain
	single                 bool         // it must have one replica
	stateURL, claim        string
	service                string // the name of a listener's Service, if that is not the usual one
	skipIf, skipTag        string // which events a sink does not get
	readsMetadata          bool
	fallsBack              bool
	isLink                 bool   // it is a pipeline output
	address                string // of a pipeline input or output that is only the end of an edge
}

type edge struct {
	from, to *vertex
	skipTag  string
}

func newChain(name string) *vertex {
	return &vertex{name: name, role: "udf", container: &container{command: "map", node: "chain"}}
}

// chain returns the container that runs the vertex's steps, or nil.
func (v *vertex) chain() *container {
	if v.role == "udf" {
		return v.container
	}
	return v.transformer
}

func (v *vertex) stepList() *yaml.Node {
	if v.steps == nil { // a chain needs a step
		return list(step("mutate"))
	}
	return list(v.steps...)
}
