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

func TestExamplesFitNumaflowsSchemas(t *testing.T) {
	fits := fitsSchemas(t)
	paths, _ := filepath.Glob(repository(t, "examples/*/pipeline.yaml"))
	if len(paths) == 0 {
		t.Fatal("there are no examples")
	}
	for _, path := range paths {
		fits(path, testkit.ReadFile(t, path))
	}
}

func TestManifests(t *testing.T) {
	t.Parallel()
	for overlay, wanted := range map[string][]string{
		"development": {"image: numastash:latest", "name: connections", "replicas: 1"},
		"production":  {"image: your-registry/numastash:your-version", "claimName: access-log-out", "runAsNonRoot: true", "memory: 512Mi", "kind: PodMonitor"},
	} {
		t.Run(overlay, func(t *testing.T) {
			built := kustomize(t, repository(t, "manifests/overlays/"+overlay))
			for _, text := range wanted {
				if !strings.Contains(built, text) {
					t.Errorf("it lacks %s", text)
				}
			}
			validate := exec.Command("numastash", "validate", testkit.WriteFile(t, t.TempDir(), "built.yaml", built))
			if output, err := validate.CombinedOutput(); err != nil || strings.Contains(string(output), "warning") {
				t.Errorf("%v:\n%s", err, output)
			}
			fits := fitsSchemas(t)
			for resource := range strings.SplitSeq(built, "\n---\n") {
				fits(overlay, resource)
			}
		})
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
