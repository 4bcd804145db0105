package test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/test/testkit"
)

// fitsSchemas returns a check of a resource against its kind's CRD, if that is one of Numaflow's.
// CRD_DIR is a folder with the files of Numaflow's config/base/crds/full.
func fitsSchemas(t *testing.T) func(name, text string) {
	dir := os.Getenv("CRD_DIR")
	if dir == "" {
		t.Skip("set CRD_DIR to a folder with Numaflow's full CRDs")
	}
	schemas := map[string]*jsonschema.Schema{}
	for kind, file := range map[string]string{"Pipeline": "pipelines", "MonoVertex": "monovertices", "InterStepBufferService": "interstepbufferservices"} {
		schemas[kind] = compileSchema(t, testkit.ReadFile(t, dir, file+".yaml"))
	}
	return func(name, text string) {
		resource := asJSON(t, text)
		if !strings.HasPrefix(resource["apiVersion"].(string), "numaflow.") {
			return
		}
		schema := schemas[resource["kind"].(string)]
		if err := schema.Validate(resource); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		if resource["spec"].(map[string]any)["misspelt"] = true; schema.Validate(resource) == nil {
			t.Errorf("the schema takes an unknown key in %s", name)
		}
	}
}

// resourcesOf returns those of a file in either form. One in the short form must render without a warning.
func resourcesOf(t *testing.T, path string, flags ...string) (resources []string, isRendered bool) {
	text := testkit.ReadFile(t, path)
	if isRendered = !strings.Contains(text, "\nkind: "); isRendered {
		rendered, err := exec.Command("numastash", append([]string{"render", path}, flags...)...).Output()
		testkit.Check(t, err)
		text = string(rendered)
		validate := exec.Command("numastash", "validate", testkit.WriteFile(t, t.TempDir(), "rendered.yaml", text))
		if output, err := validate.CombinedOutput(); err != nil || strings.Contains(string(output), "warning") {
			t.Errorf("%s: %v:\n%s", path, err, output)
		}
	}
	return strings.Split(text, "\n---\n"), isRendered
}

// renderings returns the resources of the examples, and of forms that use all that render can write.
func renderings(t *testing.T) (plain, rendered []string) {
	paths, _ := filepath.Glob(repository(t, "examples/*/pipeline.yaml"))
	if len(paths) == 0 {
		t.Fatal("there are no examples")
	}
	for _, path := range append(paths, "testdata/render/everything.yaml") {
		if resources, isRendered := resourcesOf(t, path); isRendered {
			rendered = append(rendered, resources...)
		} else {
			plain = append(plain, resources...)
		}
	}
	mono, _ := resourcesOf(t, "testdata/render/row.yaml")
	return plain, append(rendered, mono...)
}

func TestExamplesAndRenderingsFitNumaflowsSchemas(t *testing.T) {
	t.Parallel()
	plain, rendered := renderings(t)
	fits := fitsSchemas(t)
	for _, resource := range append(plain, rendered...) {
		fits(resource, resource)
	}
}

func TestBufferServices(t *testing.T) {
	t.Parallel()
	for folder, wanted := range map[string]string{"buffer-service": "replicas: 3", "small-buffer-service": "replicas: 1"} {
		built := kustomize(t, repository(t, "manifests/"+folder))
		if !strings.Contains(built, wanted) {
			t.Errorf("%s lacks %s", folder, wanted)
		}
		numastash(t, ".", "validate", testkit.WriteFile(t, t.TempDir(), "built.yaml", built))
		fitsSchemas(t)(folder, built)
	}
}

func asJSON(t *testing.T, text string) map[string]any {
	t.Helper()
	var document any
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		t.Fatal(err)
	}
	encoded, _ := json.Marshal(document)
	decoded, err := jsonschema.UnmarshalJSON(strings.NewReader(string(encoded)))
	if err != nil {
		t.Fatal(err)
	}
	return decoded.(map[string]any)
}

func compileSchema(t *testing.T, crd string) *jsonschema.Schema {
	t.Helper()
	version := asJSON(t, crd)["spec"].(map[string]any)["versions"].([]any)[0].(map[string]any)
	schema := version["schema"].(map[string]any)["openAPIV3Schema"].(map[string]any)
	forbidUnknownKeys(schema)
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("crd.json", schema); err != nil {
		t.Fatal(err)
	}
	compiled, err := compiler.Compile("crd.json")
	if err != nil {
		t.Fatal(err)
	}
	return compiled
}

// forbidUnknownKeys makes the schema as strict as kubectl is.
func forbidUnknownKeys(schema map[string]any) {
	if items, ok := schema["items"].(map[string]any); ok {
		forbidUnknownKeys(items)
	}
	if properties, ok := schema["properties"].(map[string]any); ok {
		schema["additionalProperties"] = false
		for _, property := range properties {
			forbidUnknownKeys(property.(map[string]any))
		}
	}
}
