package test

import (
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/numastash/numastash/pkg/importer"
	"github.com/numastash/numastash/pkg/logstash"
	"github.com/numastash/numastash/pkg/pipeline"
	"github.com/numastash/numastash/plugins"
)

func TestTheImportedAccessLogGivesTheExamplesEvents(t *testing.T) {
	t.Parallel()
	ours, theirs := withExamples(t), withExamples(t)
	numastash(t, ours, "run", "examples/access-log/pipeline.yaml")
	imported, err := exec.Command("numastash", "import", repository(t, "examples/access-log/logstash.conf")).Output()
	check(t, err)
	path := writeFile(t, theirs, "imported.yaml", string(imported))
	if said, err := exec.Command("numastash", "validate", path).CombinedOutput(); err != nil || strings.Count(string(said), "\n") != 2 || !strings.Contains(string(said), filesNeedAVolume) {
		t.Errorf("validate: %v\n%s", err, said)
	}
	numastash(t, theirs, "run", path)
	for _, name := range []string{"server-errors", "unparsed", "requests"} {
		events := func(dir string) (all []map[string]any) {
			for line := range strings.Lines(readFile(t, dir, "out", name+".jsonl")) {
				all = append(all, asJSON(t, line))
			}
			return all
		}
		if got, want := events(theirs), events(ours); want == nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s has\n%v\nwant\n%v", name, got, want)
		}
	}
}

// importSamples returns the configurations that the scripts and the example import.
func importSamples(t testing.TB) []string {
	samples := []string{readFile(t, repository(t, "examples/access-log/logstash.conf"))}
	for _, script := range []string{"testdata/commands/import.txtar", "testdata/run/import.txtar"} {
		for _, file := range txtar.Parse([]byte(readFile(t, script))).Files {
			if strings.HasSuffix(file.Name, ".conf") {
				samples = append(samples, string(file.Data))
			}
		}
	}
	return samples
}

// imports returns the Pipeline and the MonoVertex of a configuration, where there is one.
func imports(text string) (resources []string) {
	for _, mono := range []bool{false, true} {
		options := importer.Options{Catalog: plugins.Catalog(), Origin: "f", Mono: mono, Placeholders: true}
		if result, err := importer.Import([]logstash.File{{Name: "f", Text: text}}, options); err == nil {
			resources = append(resources, string(result.YAML))
		}
	}
	return resources
}

func TestImportsFitNumaflowsSchemas(t *testing.T) {
	fits, monos := fitsSchemas(t), 0
	for _, sample := range importSamples(t) {
		for _, resource := range imports(sample) {
			fits(resource, resource)
			monos += strings.Count(resource, "kind: MonoVertex")
		}
	}
	if monos == 0 {
		t.Error("no sample is a MonoVertex")
	}
}

// Only the user knows which volume holds a file.
const filesNeedAVolume = "these files need a volume"

// Whatever imports is valid, with no other warning.
func FuzzImport(f *testing.F) {
	for _, sample := range importSamples(f) {
		f.Add(sample)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, resource := range imports(text) {
			_, findings := pipeline.Load([]string{writeFile(t, t.TempDir(), "p.yaml", resource)}, pipeline.Options{Catalog: plugins.Catalog()})
			for _, finding := range findings {
				if !finding.OnlyHere && !strings.Contains(finding.Message, filesNeedAVolume) {
					t.Errorf("%v\n%s", finding, resource)
				}
			}
		}
	})
}
