package test

import (
	"os/exec"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/numastash/numastash/test/testkit"
)

func TestTheImportedAccessLogGivesTheExamplesEvents(t *testing.T) {
	t.Parallel()
	ours, theirs := withExamples(t), withExamples(t)
	numastash(t, ours, "run", "examples/access-log/pipeline.yaml")
	imported, err := exec.Command("numastash", "import", repository(t, "examples/access-log/logstash.conf")).Output()
	testkit.Check(t, err)
	path := testkit.WriteFile(t, theirs, "imported.yaml", string(imported))
	if said, err := exec.Command("numastash", "validate", path).CombinedOutput(); err != nil || strings.Count(string(said), "\n") != 1 {
		t.Errorf("validate: %v\n%s", err, said)
	}
	numastash(t, theirs, "run", path)
	for _, name := range []string{"server-errors", "unparsed", "requests"} {
		events := func(dir string) (all []map[string]any) {
			for line := range strings.Lines(testkit.ReadFile(t, dir, "out", name+".jsonl")) {
				all = append(all, asJSON(t, line))
			}
			return all
		}
		if got, want := events(theirs), events(ours); want == nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s has\n%v\nwant\n%v", name, got, want)
		}
	}
}

func TestImportsFitNumaflowsSchemas(t *testing.T) {
	fits, monos, dir := fitsSchemas(t), 0, t.TempDir()
	paths := []string{repository(t, "examples/access-log/logstash.conf")}
	for _, script := range []string{"commands", "run"} {
		for _, file := range txtar.Parse([]byte(testkit.ReadFile(t, "testdata", script, "import.txtar"))).Files {
			if strings.HasSuffix(file.Name, ".conf") {
				paths = append(paths, testkit.WriteFile(t, dir, strconv.Itoa(len(paths))+".conf", string(file.Data)))
			}
		}
	}
	for _, path := range paths {
		for _, mono := range []string{"--mono=false", "--mono"} {
			// Some samples are meant to be refused.
			if resource, _ := exec.Command("numastash", "import", "--placeholders", mono, path).Output(); len(resource) > 0 {
				fits(string(resource), string(resource))
				monos += strings.Count(string(resource), "kind: MonoVertex")
			}
		}
	}
	if monos == 0 {
		t.Error("no sample is a MonoVertex")
	}
}

// Only the user knows which volume holds a file.
const filesNeedAVolume = "these files need a volume"
