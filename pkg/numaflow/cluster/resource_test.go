//go:build linux

package cluster

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// object is a part of a resource.
type object = map[string]any

func merged(objects ...any) object {
	all := object{}
	for _, each := range objects {
		fields, _ := each.(object)
		maps.Copy(all, fields)
	}
	return all
}

func objects(list any) (all []object) {
	for _, each := range list.([]any) {
		all = append(all, each.(object))
	}
	return all
}

func encoded(resource object) string {
	text, _ := json.Marshal(resource) // it was YAML
	return base64.StdEncoding.EncodeToString(text)
}

// resource is a Pipeline or MonoVertex, of which it makes what Numaflow's controller gives to the data plane.
type resource struct {
	name string
	spec object
}

const namespace = "default"

func (r resource) limits(own any) object {
	limits := merged(object{"readBatchSize": 500, "readTimeout": "1s", "bufferMaxLength": 30000, "bufferUsageLimit": 80}, r.spec["limits"])
	return merged(object{"concurrency": limits["readBatchSize"]}, limits, own)
}

func (r resource) monoVertex() object {
	return object{"metadata": object{"name": r.name, "namespace": namespace}, "spec": merged(r.spec, object{"limits": r.limits(nil)})}
}

func (r resource) vertexSpec(name any) object {
	vertices := objects(r.spec["vertices"])
	return vertices[slices.IndexFunc(vertices, func(v object) bool { return v["name"] == name })]
}

func vertexType(spec object) string {
	switch {
	case spec["source"] != nil:
		return "Source"
	case spec["sink"] != nil:
		return "Sink"
	case spec["udf"].(object)["groupBy"] != nil:
		return "ReduceUDF"
	default:
		return "MapUDF"
	}
}

func partitions(spec object) int {
	count, _ := spec["partitions"].(int)
	return max(count, 1)
}

func (r resource) vertex(name string) object {
	own := r.vertexSpec(name)
	edges := map[string][]object{}
	for _, edge := range objects(r.spec["edges"]) {
		combined := merged(edge)
		for _, end := range []string{"from", "to"} {
			spec := r.vertexSpec(edge[end])
			combined[end+"VertexType"] = vertexType(spec)
			combined[end+"VertexPartitionCount"] = partitions(spec)
			combined[end+"VertexLimits"] = r.limits(spec["limits"])
			if edge[end] == name {
				edges[end] = append(edges[end], combined)
			}
		}
	}
	return object{"metadata": object{"name": r.name + "-" + name, "namespace": namespace}, "spec": merged(own, object{
		"pipelineName": r.name, "limits": r.limits(own["limits"]), "fromEdges": edges["to"], "toEdges": edges["from"],
		"watermark": merged(object{"maxDelay": "0s"}, r.spec["watermark"]),
	})}
}

// buffersAndBuckets names the streams between the vertices, and the stores of their watermarks.
func (r resource) buffersAndBuckets() (buffers, buckets []string) {
	prefix := namespace + "-" + r.name + "-"
	for _, edge := range objects(r.spec["edges"]) {
		buckets = append(buckets, fmt.Sprint(prefix, edge["from"], "-", edge["to"]))
	}
	for _, v := range objects(r.spec["vertices"]) {
		name := fmt.Sprint(prefix, v["name"])
		switch vertexType(v) {
		case "Source":
			buckets = append(buckets, name+"_SOURCE")
			continue
		case "Sink":
			buckets = append(buckets, name+"_SINK")
		}
		for partition := range partitions(v) {
			buffers = append(buffers, fmt.Sprint(name, "-", partition))
		}
	}
	return buffers, buckets
}
