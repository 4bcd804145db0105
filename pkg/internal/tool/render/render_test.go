package render_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/internal/engine/flow"
	"github.com/numastash/numastash/pkg/internal/host/runner"
	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/internal/pipeline/short"
	"github.com/numastash/numastash/pkg/internal/tool/render"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins"
	"github.com/numastash/numastash/test/testkit"
)

// A sample event, as the test itself follows it through a form.
type sample struct {
	n     int
	trail string
}

// step and condition are YAML, with what that does to an event.
type step struct {
	yaml  string
	apply func(sample) []sample
}

type condition struct {
	yaml  string
	holds func(sample) bool
}

func randomCondition(r *rand.Rand) condition {
	limit := r.IntN(10)
	return []condition{
		{"", func(sample) bool { return true }},
		{fmt.Sprintf("[n] < %d", limit), func(s sample) bool { return s.n < limit }},
		{fmt.Sprintf("[n] == 0 or [n] > %d", limit), func(s sample) bool { return s.n == 0 || s.n > limit }},
	}[r.IntN(3)]
}

func randomSteps(r *rand.Rand) step {
	all := step{apply: func(s sample) []sample { return []sample{s} }}
	var texts []string
	for range 1 + r.IntN(3) {
		// Kubernetes and the chain both expand some of these.
		mark := []struct{ written, meant string }{{"a", "a"}, {"$$", "$$"}, {"$(WHO)", "$(WHO)"}, {"${WHO}", "me"}, {"${NOBODY:x}", "x"}, {"${CHAIN_WHO}", "you"}, {"no", "no"}}[r.IntN(7)]
		next := step{fmt.Sprintf(`{mutate: {replace: {trail: "%%{trail} %s"}}}`, mark.written), func(s sample) []sample { return []sample{{s.n, s.trail + " " + mark.meant}} }}
		if dropped := r.IntN(30); dropped < 10 {
			next = step{fmt.Sprintf(`{if: "[n] == %d", then: [{drop: {}}]}`, dropped), func(s sample) []sample {
				return slices.DeleteFunc([]sample{s}, func(s sample) bool { return s.n == dropped })
			}}
		}
		earlier := all.apply
		all.apply = func(s sample) []sample { return through(earlier(s), next) }
		texts = append(texts, next.yaml)
	}
	all.yaml = "[" + strings.Join(texts, ", ") + "]"
	return all
}

func through(samples []sample, s step) (out []sample) {
	for _, one := range samples {
		out = append(out, s.apply(one)...)
	}
	return out
}

// randomForm returns a form, and what each of its sinks is to get.
func randomForm(r *rand.Rand, samples []sample) (text string, want map[string][]string) {
	own, top := randomSteps(r), randomSteps(r)
	if r.IntN(2) == 0 {
		own = step{"null", func(s sample) []sample { return []sample{s} }}
	}
	text = "name: random\nsources:\n  in: {file: {path: in.jsonl, codec: json}, steps: " + own.yaml + "}\nsteps: " + top.yaml + "\n"
	leaving := map[string][]sample{"in": through(samples, own)}
	leaving["steps"] = through(leaving["in"], top)
	names, unread := []string{"in", "steps"}, []string{"steps"}
	read := func(inputs ...string) (keys string, got []sample) {
		shared := randomCondition(r)
		var from []string
		for _, name := range slices.Compact(slices.Sorted(slices.Values(inputs))) {
			c := randomCondition(r)
			from = append(from, fmt.Sprintf("%s: %q", name, c.yaml))
			got = append(got, slices.DeleteFunc(slices.Clone(leaving[name]), func(s sample) bool { return !c.holds(s) || !shared.holds(s) })...)
			unread = slices.DeleteFunc(unread, func(other string) bool { return other == name })
		}
		return fmt.Sprintf("from: {%s}, if: %q", strings.Join(from, ", "), shared.yaml), got
	}
	someName := func() string { return names[r.IntN(len(names))] }
	text += "stages:\n"
	for i := range r.IntN(4) {
		name, steps := fmt.Sprint("stage", i), randomSteps(r)
		keys, got := read(someName(), someName())
		text += fmt.Sprintf("  %s: {%s, steps: %s}\n", name, keys, steps.yaml)
		leaving[name], names, unread = through(got, steps), append(names, name), append(unread, name)
	}
	text += "sinks:\n"
	want = map[string][]string{}
	for i := range 1 + r.IntN(3) {
		name := fmt.Sprint("sink", i)
		keys, got := read(append(slices.Clone(unread), someName())...)
		text += fmt.Sprintf("  %s: {%s, %s}\n", name, keys, []string{"stdout: {}", "file: {path: " + name + ".jsonl}", "numaflow: {log: {}}"}[r.IntN(3)])
		for _, s := range got {
			want[name] = append(want[name], fmt.Sprintf(`{"n":%d,"trail":%q}`, s.n, s.trail))
		}
		slices.Sort(want[name])
	}
	return text, want
}

// arrivals returns the payloads that reach each sink.
func arrivals(t *testing.T, text string, input string) map[string][]string {
	var mounts pipeline.Mounts
	defer mounts.Remove()
	environ := map[string]string{"WHO": "me", "CHAIN_WHO": "you"}
	pipelines, findings := pipeline.Parse([]pipeline.File{{Name: "f", Text: []byte(text)}}, pipeline.Options{Catalog: plugins.Catalog(), Environ: environ, Mounts: &mounts})
	if len(findings) > 0 {
		t.Fatalf("%v\n%s", findings, text)
	}
	p := pipelines[0]
	entry, err := p.Entry("")
	testkit.Check(t, err)
	var mu sync.Mutex
	got := map[string][]string{}
	watch := func(_ *pipeline.Vertex, stage *flow.Stage) {
		stage.Watch = func(edge int, m event.Message) {
			mu.Lock()
			defer mu.Unlock()
			if to := stage.Edges[edge].To.Name; strings.HasPrefix(to, "sink") {
				got[to] = append(got[to], string(m.Payload))
				slices.Sort(got[to])
			}
		}
	}
	host := node.Host{Catalog: plugins.Catalog(), Variables: config.NewVariables(nil, nil), Log: slog.New(slog.DiscardHandler)}
	testkit.Check(t, runner.DryRun{Host: host, Entry: entry, Sample: node.Sample{Reader: strings.NewReader(input)}, Watch: watch}.Run(context.Background(), p))
	return got
}

func TestAShortFormAndItsRenderingsGiveTheEventsThatItDescribes(t *testing.T) {
	var samples []sample
	var input strings.Builder
	for n := range 10 {
		samples = append(samples, sample{n, "-"})
		fmt.Fprintf(&input, `{"n":%d,"trail":"-"}`+"\n", n)
	}
	shapes := map[string]int{}
	for seed := range uint64(100) {
		text, want := randomForm(rand.New(rand.NewPCG(seed, 0)), samples)
		testkit.Equal(t, "the events of\n"+text, arrivals(t, text, input.String()), want)

		file := pipeline.File{Name: "f", Text: []byte(text)}
		for _, shape := range []short.Shape{short.Cheapest, short.Pipeline} {
			result, err := render.Render(file, render.Options{Catalog: plugins.Catalog(), Shape: shape})
			testkit.Check(t, err)
			rendered := string(result.YAML)
			got := arrivals(t, rendered, input.String())
			if strings.Contains(rendered, "kind: MonoVertex") {
				shapes["MonoVertex"]++
				testkit.Equal(t, "the events of the MonoVertex of\n"+text, got["sink"], want["sink0"])
				continue
			}
			shapes[fmt.Sprint("steps apart: ", strings.Contains(rendered, "- name: steps\n"))]++
			testkit.Equal(t, "the events of the rendering of\n"+text, got, want)
		}
	}
	if len(shapes) != 3 {
		t.Errorf("the forms had only the shapes %v", shapes)
	}
}

// Any form is rendered or refused, and what is refused has a line.
func TestDamagedFormsAreRefusedAtALine(t *testing.T) {
	t.Chdir("../../../../test")
	var root yaml.Node
	testkit.Check(t, yaml.Unmarshal([]byte(testkit.ReadFile(t, "testdata/render/everything.yaml")), &root))
	var nodes []*yaml.Node
	var collect func(*yaml.Node)
	collect = func(n *yaml.Node) {
		for _, child := range n.Content {
			nodes = append(nodes, child)
			collect(child)
		}
	}
	collect(root.Content[0])
	r := rand.New(rand.NewPCG(1, 0))
	for range *damages {
		n := nodes[r.IntN(len(nodes))]
		whole := *n
		var other yaml.Node
		testkit.Check(t, yaml.Unmarshal([]byte([]string{"null", "[]", "{}", "[[a]]", "{a: [b]}", "steps", "failures", "numaflow", "-1", `""`, "{[a]: b}"}[r.IntN(11)]), &other))
		*n = *other.Content[0]
		text, err := yaml.Marshal(&root)
		testkit.Check(t, err)
		*n = whole
		_, err = render.Render(pipeline.File{Name: "f", Text: bytes.ReplaceAll(text, []byte("python"), []byte("javascript"))}, render.Options{Catalog: plugins.Catalog(), Shape: map[int]short.Shape{0: short.MonoVertex}[r.IntN(9)]})
		for _, part := range config.Split(err) {
			if finding, _ := errors.AsType[pipeline.Finding](part); finding.At.Line == 0 {
				t.Errorf("%v\n%s", part, text)
			}
		}
	}
}

var damages = flag.Int("damages", 60, "how many damaged forms to try")
