package render_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/internal/tool/render"
	"github.com/numastash/numastash/plugins"
	"github.com/numastash/numastash/test/testkit"
)

func TestWhichShapeAFormGets(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Check(t, os.WriteFile("steps.yaml", []byte("- metrics: {meter: [events]}\n"), 0o600))
	const plain, inFile = "uuid: {target: id}", "chain: {steps_file: steps.yaml}"
	for _, c := range []struct{ sources, step, want string }{
		{"a: {http: {}}", plain, "MonoVertex, packs: udf"},
		{"a: {http: {}}", inFile, "MonoVertex, packs: udf×1"},
		{"a: {http: {}}, b: {beats: {}}", plain, "Pipeline, packs: a b"},
		{"a: {http: {}}, b: {beats: {}}", inFile, "Pipeline: steps×1"},
		{"a: {udp: {port: 5514}}", plain, "Pipeline, packs: steps"},
		{"a: {numaflow: {nats: {url: nats, subject: s, queue: q}}}", plain, "Pipeline: steps"},
		{"a: {numaflow: {generator: {}}}", plain, "MonoVertex: udf"},
		{"a: {http: {}}, b: {numaflow: {generator: {}}}", plain, "Pipeline: a b"},
	} {
		form := fmt.Sprintf("sources: {%s}\nsteps: [%s]\nsinks: {out: {stdout: {}}}\n", c.sources, c.step)
		result, err := render.Render(pipeline.File{Name: "f", Text: []byte(form)}, render.Options{Catalog: plugins.Catalog()})
		testkit.Check(t, err)
		testkit.Equal(t, form, shapeOf(t, result.YAML), c.want)
	}
}

// shapeOf gives the kind, and the vertices that run steps with their greatest number of pods.
func shapeOf(t *testing.T, rendered []byte) string {
	type workload struct {
		Name   string
		Scale  struct{ Max int }
		UDF    any
		Source struct{ Transformer any }
	}
	var resource struct {
		Kind string
		Spec struct {
			Mono     workload `yaml:",inline"`
			Vertices []workload
		}
	}
	testkit.Check(t, yaml.Unmarshal(rendered, &resource))
	shape := resource.Kind + ":"
	if strings.Contains(string(rendered), "NUMASTASH_PACK_EVENTS") {
		shape = resource.Kind + ", packs:"
	}
	resource.Spec.Mono.Name = "udf"
	for _, v := range append(resource.Spec.Vertices, resource.Spec.Mono) {
		if v.UDF != nil || v.Source.Transformer != nil {
			shape += strings.TrimSuffix(fmt.Sprint(" ", v.Name, "×", v.Scale.Max), "×0")
		}
	}
	return shape
}
