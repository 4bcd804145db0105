package file_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/source/file"
)

func (s *script) play(steps ...string) {
	s.t.Helper()
	for _, step := range steps {
		word, rest, _ := strings.Cut(step, "|")
		if err := s.do(word, rest); err != nil {
			s.t.Fatalf("%q: %v", step, err)
		}
	}
}

func readAll(t testing.TB, variables map[string]string) []string {
	t.Helper()
	got, err := nodetest.StartSource(t, file.Node, variables).All()
	if err != nil {
		t.Fatal(err)
	}
	return nodetest.Texts(got)
}

func TestRotatedFilesComeOldestFirst(t *testing.T) {
	s := script{t: t, dir: t.TempDir() + "/"}
	s.play("write|a.log|4\n", "write|a.log.10.gz|"+gzipped("1\n"), "age|a.log.10.gz", "write|a.log.2|2\n", "write|a.log.1|3\n")
	if got := readAll(t, map[string]string{"FILE_PATH": s.dir + "a.log*"}); !slices.Equal(got, []string{"1", "2", "3", "4"}) {
		t.Errorf("got %q", got)
	}
}

// The stored checkpoints are the first release's, which had read two lines of the file app.log in a batch and in a stream.
func TestCheckpointsOfVersion1GoOnAfterRotations(t *testing.T) {
	known := "1\n" + strings.Repeat("\n", 3000) + "2\n"
	for _, sample := range []string{"batch", "streaming"} {
		t.Run(sample, func(t *testing.T) {
			store := t.TempDir()
			if err := os.CopyFS(store, os.DirFS("testdata/version-1-"+sample)); err != nil {
				t.Fatal(err)
			}
			t.Chdir(t.TempDir())
			s := script{t: t, variables: map[string]string{"FILE_PATH": "app.log", "STATE_URL": "file://" + store}}
			s.play("write|app.log.3|0\n", "write|app.log.2.gz|"+gzipped(known+"3\n"), "write|app.log.1|4\n", "write|app.log|5\n")
			longAgo := time.Unix(1700000000, 0)
			if err := os.Chtimes("app.log.3", longAgo, longAgo); err != nil {
				t.Fatal(err)
			}
			if got := readAll(t, s.variables); !slices.Equal(got, []string{"3", "4", "5"}) {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestABatchGivesNoRowThatIsBeingWritten(t *testing.T) {
	for name, c := range map[string]struct {
		interval, later string
		hasCheckpoint   bool
		want            string
	}{
		"the writer goes on":              {"10s", "3456\n", false, `{"n":"1"} {"n":"123456"}`},
		"the writer is stuck":             {"10ms", "", false, `{"n":"1"} _sourcefailure`},
		"the writer is stuck until later": {"10ms", "", true, `{"n":"1"}`},
	} {
		t.Run(name, func(t *testing.T) {
			writer, err := os.Create(t.TempDir() + "/rows")
			if err != nil {
				t.Fatal(err)
			}
			if c.later == "" && !file.CanSeeWriter(writer.Name()) {
				t.Skip("this system does not tell whether a file is open")
			}
			variables := map[string]string{"FILE_PATH": writer.Name(), "FILE_CODEC": "csv", "FILE_INTERVAL": c.interval}
			if c.hasCheckpoint {
				variables["STATE_URL"] = "file://" + t.TempDir()
			}
			_, _ = writer.WriteString("n\n1\n12")
			if c.later != "" {
				time.AfterFunc(200*time.Millisecond, func() { _, _ = writer.WriteString(c.later) })
			}
			if got := strings.Join(readAll(t, variables), " "); got != c.want {
				t.Errorf("got %s", got)
			}
			if c.hasCheckpoint {
				_, err = writer.WriteString("3456")
				if got := errors.Join(err, writer.Close()); got != nil {
					t.Fatal(got)
				}
				if got := strings.Join(slices.Concat(readAll(t, variables), readAll(t, variables)), " "); got != `{"n":"123456"}` {
					t.Errorf("then got %s", got)
				}
			}
			_ = writer.Close()
		})
	}
}

// The time for each file must not grow with their number.
func BenchmarkRewrittenFiles(b *testing.B) {
	for _, name := range []string{"%d.log", "part.%d"} {
		for _, count := range []int{500, 2000, 8000} {
			b.Run(fmt.Sprintf(name, count), func(b *testing.B) {
				dir := b.TempDir() + "/"
				variables := map[string]string{"FILE_PATH": dir + "*", "STATE_URL": "file://" + b.TempDir()}
				round := 0
				rewrite := func() {
					round++
					for n := range count {
						_ = os.WriteFile(dir+fmt.Sprintf(name, n), fmt.Appendln(nil, round, n), 0o600)
					}
				}
				rewrite()
				readAll(b, variables)
				for b.Loop() {
					b.StopTimer()
					rewrite()
					b.StartTimer()
					if got := readAll(b, variables); len(got) != count {
						b.Fatalf("got %d events", len(got))
					}
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*count), "µs/file")
			})
		}
	}
}
