package bench

import (
	"bytes"
	"cmp"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/test/testkit"
)

var yardstick = nodeCase{kind: node.KindFilter, Node: "mutate", Options: options{"add_field": options{"seen": "here"}}, Input: "event", Gives: `"seen"`}

// BenchmarkNodes gives each node's CPU time for one event, and its multiple of that of a mutate that adds one field.
// The two take turns. Start-up is left out, and all processes of the node count.
// A row is named as in Nodes/local/small/filter/jq/reduce.
func BenchmarkNodes(b *testing.B) {
	check(b, unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)) // workers outlive their node by a moment
	for _, w := range ways {
		for _, size := range []struct {
			name            string
			scale, slowness int
		}{{"small", 1, 1}, {"large", 200, 40}} {
			b.Run(w.name+"/"+size.name, func(b *testing.B) {
				count := *events / w.slowness / size.slowness
				base := newTrial(b, w, yardstick, count, size.scale)
				for _, c := range nodeCases(b) {
					b.Run(strings.TrimSuffix(string(c.kind)+"/"+c.Node+"/"+c.Name, "/"), func(b *testing.B) {
						costs := leastCosts(b, base, newTrial(b, w, c, count, size.scale))
						b.ReportMetric(0, "ns/op")
						b.ReportMetric(costs[1], "µs")
						b.ReportMetric(costs[1]/costs[0], "mutates")
					})
				}
			})
		}
	}
}

// trial is a case with its input and its server.
type trial struct {
	nodeCase
	way        way
	whole, one feed
}

// feed is an input, as lines and as a file.
type feed struct {
	lines []string
	path  string
}

func newTrial(b *testing.B, w way, c nodeCase, count, scale int) trial {
	if c.Untimed != "" {
		b.Skip(c.Untimed)
	}
	nodetest.Needs(b, strings.Fields(c.Needs)...)
	count = int(float64(count) * cmp.Or(c.Events, 1))
	all, own := lines(c.Input, count, scale), c.Options
	c.Options = options{}
	maps.Copy(c.Options, own)
	if c.Server != "" {
		maps.Copy(c.Options, standIns[c.Server](b))
	}
	t := trial{nodeCase: c, way: w, whole: newFeed(b, c, all), one: newFeed(b, c, all[:1])}
	switch c.kind { // a codec is timed inside the plainest node that takes it
	case node.KindDecoder:
		t.kind, t.Node, t.Options["codec"] = node.KindSource, "file", c.Node
	case node.KindEncoder:
		t.kind, t.Node, t.Options["codec"], t.Options["path"] = node.KindSink, "file", c.Node, "output"
	}
	return t
}

func newFeed(b *testing.B, c nodeCase, lines []string) feed {
	dir, content := b.TempDir(), strings.Join(lines, "\n")+"\n"
	if c.kind == node.KindDecoder && c.Node == "xlsx" {
		content = string(workbook(b, lines))
	}
	f := feed{lines, testkit.WriteFile(b, dir, "input", content)}
	if c.kind == node.KindDecoder && c.Node == "parquet" {
		schema := "{at: string, id: long, level: string, message: string, ip: string, size: string, load: double, agent: string}"
		execute(b, dir, f.path, map[string]string{"FILE_PATH": "rows", "FILE_CODEC": "parquet", "FILE_PARQUET_SCHEMA": schema}, "sink", "file", "--local")
		f.path = filepath.Join(dir, "rows*")
	}
	return f
}

// leastCosts returns each trial's microseconds for one event.
func leastCosts(b *testing.B, trials ...trial) []float64 {
	costs := make([]float64, len(trials))
	whole, startUp := map[int]time.Duration{}, map[int]time.Duration{}
	for run := range *runs {
		for i, t := range trials {
			spentOnOne, _ := t.measure(b, t.one)
			spent, output := t.measure(b, t.whole)
			t.verify(b, output)
			if run > 0 {
				spent, spentOnOne = min(spent, whole[i]), min(spentOnOne, startUp[i])
			}
			whole[i], startUp[i] = spent, spentOnOne
			costs[i] = microseconds(spent-spentOnOne, len(t.whole.lines)-1)
		}
	}
	return costs
}

func (t trial) measure(b *testing.B, input feed) (spent time.Duration, output []byte) {
	dir := b.TempDir()
	defer os.RemoveAll(dir) //nolint:errcheck // the benchmark's end removes it too
	c := t.nodeCase
	if c.kind == node.KindSource {
		c.Options["path"] = input.path
	}
	before := childrenTime(b)
	output = t.way.drive(b, c, input, dir)
	for err := error(nil); err != syscall.ECHILD; { //nolint:errorlint // it comes unwrapped
		_, err = syscall.Wait4(-1, nil, 0, nil)
	}
	spent = childrenTime(b) - before
	files, err := filepath.Glob(filepath.Join(dir, "output*"))
	check(b, err)
	for _, file := range files {
		output = append(output, testkit.ReadFile(b, file)...)
	}
	return spent, output
}

// verify keeps a node from seeming fast because it fails, or does nothing.
func (t trial) verify(b *testing.B, output []byte) {
	for _, failure := range []string{`failure"`, `exception"`} {
		if at := bytes.Index(output, []byte(failure)); at >= 0 {
			b.Fatalf("an event has failed: %s", output[max(at-400, 0):at+len(failure)])
		}
	}
	if !bytes.Contains(output, []byte(t.Gives)) {
		b.Fatalf("the output lacks %s: %.500s", t.Gives, output)
	}
}

// execute runs the binary in a folder, where what it prints becomes the file output-printed.
func execute(b *testing.B, dir, stdin string, env map[string]string, args ...string) {
	command := exec.Command(binary(b), args...)
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "STATE_URL=none"}
	for name, value := range env {
		command.Env = append(command.Env, name+"="+value)
	}
	input, err := os.Open(stdin)
	check(b, err)
	defer input.Close() //nolint:errcheck // it was only read
	printed, err := os.Create(filepath.Join(dir, "output-printed"))
	check(b, err)
	defer printed.Close() //nolint:errcheck // only the command writes to it
	var stderr bytes.Buffer
	command.Dir, command.Stdin, command.Stdout, command.Stderr = dir, input, printed, &stderr
	if err := command.Run(); err != nil {
		b.Fatalf("%s: %v\n%.1000s", args, err, &stderr)
	}
}
