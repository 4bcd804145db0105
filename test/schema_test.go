package test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"
)

// CRD_DIR is a folder with pipelines.yaml and monovertices.yaml from Numaflow's config/base/crds/full.
func TestExamplesFitNumaflowsSchemas(t *testing.T) {
	dir := os.Getenv("CRD_DIR")
	if dir == "" {
		t.Skip("set CRD_DIR to a folder with Numaflow's full CRDs")
	}
	schemas := map[string]*jsonschema.Schema{
		"Pipeline":   compileSchema(t, readFile(t, dir, "pipelines.yaml")),
		"MonoVertex": compileSchema(t, readFile(t, dir, "monovertices.yaml")),
	}
	paths, _ := filepath.Glob(repository(t, "examples/*/pipeline.yaml"))
	if len(paths) == 0 {
		t.Fatal("there are no examples")
	}
	for _, path := range paths {
		resource := asJSON(t, readFile(t, path))
		if err := schemas[resource["kind"].(string)].Validate(resource); err != nil {
			t.Errorf("%s: %v", path, err)
		}
		resource["spec"].(map[string]any)["misspelt"] = true
		if schemas[resource["kind"].(string)].Validate(resource) == nil {
			t.Errorf("the schema takes an unknown key in %s", path)
		}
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
