package importer_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/internal/tool/importer"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/plugins"
)

func readFile(t testing.TB, fromRoot string) string {
	content, err := os.ReadFile(filepath.Join("../../../..", fromRoot))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// importSamples returns the configurations that the scripts and the example import.
func importSamples(t testing.TB) []string {
	samples := []string{readFile(t, "examples/access-log/logstash.conf")}
	for _, script := range []string{"test/testdata/commands/import.txtar", "test/testdata/run/import.txtar"} {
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
		if result, err := importer.Import([]logstash.Pipeline{{Files: []logstash.File{{Name: "f", Text: text}}}}, options); err == nil {
			resources = append(resources, string(result.YAML))
		}
	}
	return resources
}

// No volume can be mounted at the root.
const filesNeedAVolume = "these files need a volume"

// Whatever imports is valid, with no other warning.
func FuzzImport(f *testing.F) {
	for _, sample := range importSamples(f) {
		f.Add(sample)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var mounts pipeline.Mounts
		defer mounts.Remove()
		for _, resource := range imports(text) {
			_, findings := pipeline.Parse([]pipeline.File{{Name: "p", Text: []byte(resource)}}, pipeline.Options{Catalog: plugins.Catalog(), Mounts: &mounts})
			for _, finding := range findings {
				if !finding.OnlyHere && !strings.Contains(finding.Message, filesNeedAVolume) {
					t.Errorf("%v\n%s", finding, resource)
				}
			}
		}
	})
}
