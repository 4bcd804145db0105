package node

import (
	"cmp"
	"strconv"
)

// Place is where a node runs. Outside a pipeline, its pipeline is "local" and its vertex its own name.
type Place struct {
	Namespace, Pipeline, Vertex string
	Replica                     int
	alone                       bool
}

func (h *Host) place(node string) Place {
	get := func(name string) string { return h.Variables.Get("NUMAFLOW_" + name) }
	monoVertex, vertex, role := get("MONO_VERTEX_NAME"), get("VERTEX_NAME"), get("UD_CONTAINER_TYPE")
	if monoVertex != "" {
		node = cmp.Or(monoVertexParts[role], "sink")
	}
	place := Place{
		Namespace: cmp.Or(get("NAMESPACE"), "default"),
		Pipeline:  cmp.Or(get("PIPELINE_NAME"), monoVertex, "local"),
		Vertex:    cmp.Or(vertex, node) + secondarySinkSuffixes[role],
		alone:     vertex == "" && monoVertex == "",
	}
	place.Replica, _ = strconv.Atoi(get("REPLICA")) // a lone process is the first
	return place
}

// By Numaflow's type of container.
var (
	monoVertexParts       = map[string]string{"udsource": "source", "transformer": "source", "udf": "udf"}
	secondarySinkSuffixes = map[string]string{"fb-udsink": ".fallback", "ons-udsink": ".onSuccess"}
)
