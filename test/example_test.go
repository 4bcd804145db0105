package test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testkit/logexamples"
)

// withExamples returns an empty folder in which the examples' relative paths hold.
func withExamples(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	testkit.Check(t, os.Symlink(repository(t, "examples"), filepath.Join(dir, "examples")))
	return dir
}

func TestCSVToParquetExample(t *testing.T) {
	t.Parallel()
	type order struct {
		ID       int64     `parquet:"id"`
		Placed   time.Time `parquet:"placed,timestamp(microsecond)"`
		Customer string    `parquet:"customer"`
		Price    int64     `parquet:"price,decimal(2:10)"`
	}
	for _, grpc := range []string{"--grpc=false", "--grpc=true"} {
		dir := withExamples(t)
		numastash(t, dir, "run", grpc, "examples/csv-to-parquet/pipeline.yaml")
		var got []string
		paths, _ := filepath.Glob(dir + "/out/orders-*.parquet")
		for _, path := range paths {
			orders, err := parquet.ReadFile[order](path)
			testkit.Check(t, err)
			for _, o := range orders {
				got = append(got, fmt.Sprint(o.ID, " ", o.Placed.UTC().Format(time.TimeOnly), " ", o.Customer, " ", o.Price))
			}
		}
		want := []string{"1001 09:14:31 Kettle & Pot, Ltd 1990", "1002 10:02:00 Corner Shop 24900", "2001 11:30:00 Café am Markt 325"}
		if slices.Sort(got); !slices.Equal(got, want) || !strings.HasPrefix(testkit.ReadFile(t, dir, "out/rejected-orders.jsonl"), `{"id":2002,`) {
			t.Errorf("%s gives %q, want %q", grpc, got, want)
		}
	}
}

func TestAccessLogExample(t *testing.T) {
	t.Parallel()
	results := map[string]string{}
	for _, grpc := range []string{"--grpc=false", "--grpc=true"} {
		dir := withExamples(t)
		numastash(t, dir, "run", grpc, "examples/access-log/pipeline.yaml")
		for _, name := range []string{"server-errors", "unparsed", "requests"} {
			got := testkit.ReadFile(t, dir, "out", name+".jsonl")
			if earlier, ok := results[name]; ok && got != earlier {
				t.Errorf("%s differs with --grpc:\n%s\nwithout:\n%s", name, got, earlier)
			}
			results[name] = got
		}
	}
	for name, want := range map[string]struct{ events, statuses, bytes int }{
		"server-errors": {2, 502 + 503, 559},
		"unparsed":      {1, 0, 0},
		"requests":      {9, 6*200 + 302 + 304 + 404, 5120 + 18234 + 9876 + 153 + 482113 + 2210},
	} {
		got := want
		got.events, got.statuses, got.bytes = 0, 0, 0
		for line := range strings.Lines(results[name]) {
			var request struct{ Response, Bytes int }
			if err := json.Unmarshal([]byte(line), &request); err != nil {
				t.Fatal(err)
			}
			got.events, got.statuses, got.bytes = got.events+1, got.statuses+request.Response, got.bytes+request.Bytes
		}
		if got != want {
			t.Errorf("%s has %+v, want %+v", name, got, want)
		}
	}
}

func TestExamplesAreValidWithoutTheirSecrets(t *testing.T) {
	paths, _ := filepath.Glob(repository(t, "examples/*/pipeline.yaml"))
	validate := exec.Command("numastash", append([]string{"validate"}, paths...)...)
	validate.Env = []string{}
	output, err := validate.CombinedOutput()
	count := func(text string) int { return strings.Count(string(output), text) }
	if err != nil || count(" is valid") != len(paths) || count("warning") != count(filesNeedAVolume) {
		t.Errorf("%v:\n%s", err, output)
	}
}

func TestEveryExampleHasTestsThatPass(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob(repository(t, "examples/*/pipeline.yaml"))
	for _, path := range paths {
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) {
			if strings.Contains(testkit.ReadFile(t, path), "[map, python]") {
				nodetest.Needs(t, "python3")
			}
			numastash(t, t.TempDir(), "test", path)
		})
	}
}

func TestExamplesWithSendersAndReceivers(t *testing.T) {
	t.Parallel()
	logexamples.Run(t, "..", func(t *testing.T, pipeline string) string {
		dir := t.TempDir()
		run := exec.Command("numastash", "run", testkit.WriteFile(t, dir, "pipeline.yaml", pipeline))
		run.Dir, run.Stderr = dir, t.Output()
		testkit.Check(t, run.Start())
		t.Cleanup(func() {
			_ = run.Process.Signal(os.Interrupt) // a bounded one has ended
			if err := run.Wait(); err != nil {
				t.Error(err)
			}
		})
		return dir
	})
}
