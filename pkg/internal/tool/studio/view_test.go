package studio

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/internal/pipeline"
)

func TestBothFormsHaveTheirConditionsOnTheEdges(t *testing.T) {
	for path, want := range map[string][]edgeView{
		"testdata/web.yaml": {
			{"lines", "steps", "", false}, {"steps", "all", "", false}, {"steps", "alerts", "[status] >= 500", false}, {"steps", "failures", "if failed", true},
			{"all", "failures", "if rejected", true}, {"alerts", "failures", "if rejected", true},
		},
		"../../../../examples/access-log/pipeline.yaml": {
			{"in", "parse", "", false}, {"parse", "server-errors", "server-error", false}, {"parse", "unparsed", "_failure", true},
			{"parse", "requests", "neither server-error nor _failure", false},
		},
	} {
		if view := ask[pipelineView](serve(t, readFile(t, path)), "pipeline", nil); !view.IsValid || !slices.Equal(view.Edges, want) {
			t.Errorf("%s has %+v and %+v", path, view.Edges, view.Findings)
		}
	}
}

func TestFindingsAreOnTheirSteps(t *testing.T) {
	view := ask[pipelineView](serve(t, `
sources: {lines: {stdin: {}}}
steps:
  - if: '[a]'
    then: [{nothing: {}}, {chain: {steps: [{if: '[b]', then: [drop: {}]}]}}]
    else: [{grok: {match: {message: "%{NOPE}"}}}]
  - uuid: {target: id}
sinks: {out: {file: {}}}
`), "pipeline", nil)
	var nodes, findings []string
	for _, n := range view.Boxes[1].Nodes {
		nodes = append(nodes, fmt.Sprint(n.Key, " ", n.Name, n.Condition))
	}
	for _, f := range view.Findings {
		findings = append(findings, fmt.Sprint(f.Box, " ", f.Node, " ", f.Severity))
	}
	wantNodes := []string{
		"steps chain", "steps/1 if[a]", "steps/1.then.1 ", "steps/1.then.2 chain", "steps/1.then.2.steps.1 if[b]", "steps/1.then.2.steps.1.then.1 drop",
		"steps/1.else.1 grok", "steps/2 uuid",
	}
	if !slices.Equal(nodes, wantNodes) || !slices.Equal(findings, []string{"steps steps/1.then.1 error", "steps steps/1.else.1 error", "out out error"}) {
		t.Errorf("the nodes are %q, and the findings %q", nodes, findings)
	}
}

func TestTheFilesThatSettingsNameAreFollowedToo(t *testing.T) {
	f := serve(t, "sources: {lines: {stdin: {}}}\nsteps: [grok: {match: {message: '%{MINE}'}, patterns_dir: $FOLDER/patterns}]\nsinks: {out: {stdout: {}}}\n")
	check(t, os.Mkdir(f.beside("patterns"), 0o700))
	first := ask[*pipelineView](f, "pipeline", nil)
	if unchanged := ask[*pipelineView](f, "pipeline?have="+first.Version, nil); first.IsValid || unchanged != nil {
		t.Fatalf("it is %+v, and then %+v", first, unchanged)
	}
	check(t, os.WriteFile(f.beside("patterns/mine"), []byte("MINE x"), 0o600))
	if mended := ask[*pipelineView](f, "pipeline?have="+first.Version, nil); mended == nil || !mended.IsValid {
		t.Errorf("it is %+v", mended)
	}
}

// A file is saved in every state on the way to a right one.
func TestHalfWrittenFilesCanBeShown(t *testing.T) {
	paths, _ := filepath.Glob("../../pipeline/testdata/[mp]*.yaml")
	paths = append(paths, "testdata/web.yaml", "../../../../examples/hourly-status/pipeline.yaml")
	random := rand.New(rand.NewPCG(1, 2))
	for _, path := range paths {
		lines := strings.SplitAfter(readFile(t, path), "\n")
		for i := range lines {
			repeated := slices.Insert(slices.Clone(lines), i, lines[random.IntN(len(lines))])
			for _, edited := range [][]string{lines[:i], slices.Delete(slices.Clone(lines), i, i+1), repeated} {
				text := strings.Join(edited, "")
				pipelines, findings := pipeline.Parse([]pipeline.File{{Name: "p", Text: []byte(text)}}, pipeline.Options{Catalog: catalog, Outlines: true})
				view := newRevision([]string{"p"}, pipelines, findings).view
				if !view.IsValid && !slices.ContainsFunc(view.Findings, func(f findingView) bool { return f.Severity == pipeline.Error }) {
					t.Fatalf("no error says what is wrong with:\n%s", text)
				}
			}
		}
	}
}
