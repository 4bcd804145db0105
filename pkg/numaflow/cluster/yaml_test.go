//go:build linux

package cluster

import (
	"fmt"
	"strings"
)

// ours returns a container. Its variables are written NAME=VALUE.
func ours(command string, variables ...string) string {
	var env []string
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		env = append(env, fmt.Sprintf("{name: %s, value: %q}", name, value))
	}
	return fmt.Sprintf("{image: i, args: [%s], env: [%s]}", strings.Replace(command, " ", ", ", 1), strings.Join(env, ", "))
}

// fromFiles reads in/*. The tests put their folder in place of FOLDER.
func fromFiles(variables ...string) string {
	return "udsource: {container: " + ours("source file", append([]string{"FILE_PATH=in/*", "STATE_URL=file://FOLDER/state", "STATE_INTERVAL=100ms"}, variables...)...) + "}"
}

func toFile(name string, variables ...string) string {
	return "udsink: {container: " + ours("sink file", append(variables, "FILE_PATH=out/"+name)...) + "}"
}

func chain(command, steps string) string {
	return "container: " + ours(command+" chain", "CHAIN_STEPS="+steps)
}

const header = "apiVersion: numaflow.numaproj.io/v1alpha1\nmetadata: {name: p}\n"

// asMonoVertex takes more keys of the spec too.
func asMonoVertex(source, udf, sink string, more ...string) string {
	return header + fmt.Sprintf("kind: MonoVertex\nspec: {source: {%s}, udf: {%s}, sink: {%s}, %s}", source, udf, sink, strings.Join(more, ", "))
}

func asPipeline(source, udf, sink string, more ...string) string {
	return header + fmt.Sprintf(`kind: Pipeline
spec: {
  vertices: [{name: source, source: {%s}, scale: {min: 2, max: 2}}, {name: udf, udf: {%s}}, {name: sink, sink: {%s}}],
  edges: [{from: source, to: udf}, {from: udf, to: sink}], %s}`, source, udf, sink, strings.Join(more, ", "))
}

type shape func(source, udf, sink string, more ...string) string

func (s shape) withPacks(source, udf, sink string, more ...string) string {
	return withPacks(s(source, udf, sink, more...))
}

func withPacks(pipeline string) string {
	return strings.Replace(pipeline, "args: [source, file], env: [", `args: [source, file], env: [{name: NUMASTASH_PACK_EVENTS, value: "20"}, `, 1)
}

var (
	plainShapes = map[string]shape{"MonoVertex": asMonoVertex, "Pipeline": asPipeline}
	shapes      = map[string]shape{
		"MonoVertex": asMonoVertex, "MonoVertex with packs": shape(asMonoVertex).withPacks,
		"Pipeline": asPipeline, "Pipeline with packs": shape(asPipeline).withPacks,
	}
)

// windowed counts the events of each key k, at the second t. Once the input is quiet, 20 seconds pass in each real one.
func windowed(window, watermark string, sourceVariables ...string) string {
	source := fromFiles(append(sourceVariables, "FILE_CODEC=json")...) + ", transformer: {" + chain("transform", "[{date: {match: [t, UNIX]}}, {key: {fields: k}}]") + "}"
	count := "container: " + ours("reduce aggregate", "AGGREGATE_GROUP_BY=k", "AGGREGATE_FIELDS={n: count(), sum: sum(v)}", "AGGREGATE_TIME=start") +
		", groupBy: {keyed: true, storage: {persistentVolumeClaim: {volumeSize: 1Gi}}, window: {" + window + "}}"
	return asPipeline(source, count, toFile("all"), "watermark: {"+watermark+"}")
}

const idles = "idleSource: {threshold: 2s, incrementBy: 2s, stepInterval: 100ms}"

func withPipeline(f folder, text string) folder {
	f.write("pipeline.yaml", strings.ReplaceAll(text, "FOLDER", f.path))
	return f
}

func numbered(count int, line func(n int) string) string {
	var text strings.Builder
	for n := range count {
		text.WriteString(line(n) + "\n")
	}
	return text.String()
}
