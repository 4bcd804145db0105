package pipeline_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	codecs "github.com/numastash/numastash/plugins/codec"
	"github.com/numastash/numastash/plugins/store/s3"
)

type parseSettings struct {
	Field string `required:"true" desc:"What to parse."`
	Depth int
}

var catalog = nodetest.Catalog(
	node.DefineSource(node.Info{Name: "stdin", ReadsStdin: true}, func(_ struct{}, s *node.Setup) (node.Source, error) { return node.Stdin(s), nil }),
	node.DefineFilter(node.Info{Name: "parse"}, func(_ parseSettings, s *node.Setup) (node.Filter, error) {
		s.Traits.Tags = node.Tags{"a", "ok", "noise", "done", "again"}
		return node.FilterFunc(nil), nil
	}),
	node.DefineReducer(node.Info{Name: "fold"}, func(struct{}, *node.Setup) (node.Reducer, error) { return node.Holding(nil), nil }),
	node.DefineSink(node.Info{Name: "store"}, func(_ struct{}, s *node.Setup) (node.Sink, error) {
		s.State()
		return nil, nil
	}),
	node.DefineSource(node.Info{Name: "resume"}, func(struct{}, *node.Setup) (node.Source, error) { return struct{ node.Resumable }{}, nil }),
	node.DefineSource(node.Info{Name: "broker"}, func(_ struct{}, s *node.Setup) (node.Source, error) {
		s.Traits.Partitioned = true
		return struct{ node.Source }{}, nil
	}),
)

func load(t testing.TB, text string) []string {
	t.Helper()
	_, findings := pipeline.Parse([]pipeline.File{{Name: "p", Text: []byte(text)}}, pipeline.Options{Catalog: slices.Concat(catalog, codecs.Catalog(), node.Catalog{s3.Store})})
	var lines []string
	for _, finding := range findings {
		level := ""
		switch {
		case finding.OnlyHere:
			level = "note "
		case finding.Undeployable:
			level = "undeployable "
		case finding.OnlyOnCluster:
			level = "warning "
		}
		lines = append(lines, level+finding.Error())
	}
	return lines
}

func readTestdata(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// A case edits a valid file, and lists a part of each finding that follows.
func TestFindings(t *testing.T) {
	var files map[string][]struct {
		Edit []string
		Want []string
	}
	if err := yaml.Unmarshal([]byte(readTestdata(t, "cases.yaml")), &files); err != nil {
		t.Fatal(err)
	}
	for name, cases := range files {
		valid := readTestdata(t, name)
		for _, c := range cases {
			t.Run(strings.Join(c.Edit, " → "), func(t *testing.T) {
				edited := strings.NewReplacer(c.Edit...).Replace(valid)
				if len(c.Edit) > 0 && edited == valid {
					t.Fatal("the edit changes nothing")
				}
				got := load(t, edited)
				matches := len(got) == len(c.Want)
				for i := 0; matches && i < len(got); i++ {
					matches = strings.Contains(got[i], c.Want[i]) && strings.HasPrefix(got[i], "note ") == strings.HasPrefix(c.Want[i], "note ")
				}
				if !matches {
					t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(c.Want, "\n"))
				}
			})
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(readTestdata(f, "pipeline.yaml"))
	f.Add(readTestdata(f, "mono.yaml"))
	f.Add("kind: Pipeline\nspec: &s {vertices: [*s, null], edges: [null]}")
	f.Fuzz(func(t *testing.T, text string) {
		if findings := load(t, text); len(findings) == 0 && !strings.Contains(text, "numaflow") {
			t.Errorf("%q is valid", text)
		}
	})
}
