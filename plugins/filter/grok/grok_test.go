package grok_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	patterns "github.com/numastash/numastash/pkg/lang/grok"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/grok"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", grok.Node)
}

func TestALongLineIsCapturedWhole(t *testing.T) {
	long := strings.Repeat("x", 70_000)
	mapper := nodetest.Mapper(t, grok.Node, map[string]string{"GROK_MATCH": `{message: "%{WORD:w}"}`})
	got := nodetest.Payloads(nodetest.Map(t, mapper, "a", long, "b"))
	if want := []string{`{"message":"a","w":"a"}`, `{"message":"` + long + `","w":"` + long + `"}`, `{"message":"b","w":"b"}`}; !slices.Equal(got, want) {
		t.Errorf("got %.60q", got)
	}
}

func TestTheEventsTimeIsSharedByItsSearches(t *testing.T) {
	// No single search is slow, but there are too many.
	payload := `{"m":[` + strings.Repeat(`"aaaaaaaaaaaaaaaaaaaa!",`, 100_000) + `"b"]}`
	mapper := nodetest.Mapper(t, grok.Node, map[string]string{
		"GROK_MATCH": `{m: '^(\w+\s?){1,3}\1$'}`, "GROK_TIMEOUT_SCOPE": "event", "GROK_TIMEOUT_MILLIS": "20",
	})
	if tags := nodetest.Map(t, mapper, payload)[0].Tags; !slices.Contains(tags, "_groktimeout") {
		t.Errorf("the tags are %q", tags)
	}
}

func TestTheDocListsEveryPattern(t *testing.T) {
	doc, _ := os.ReadFile("doc.md")
	var listed node.Tags // in which a * stands for any end
	for _, name := range regexp.MustCompile("`([A-Z][A-Z0-9_]+)(…?)`").FindAllStringSubmatch(string(doc), -1) {
		listed = append(listed, name[1]+strings.ReplaceAll(name[2], "…", "*"))
	}
	for _, name := range patterns.Builtin(patterns.Backtracking, patterns.ECS).Names() {
		if !listed.Has(name) {
			t.Errorf("doc.md lacks %s", name)
		}
	}
}

func BenchmarkFilter(b *testing.B) {
	mapper := nodetest.Mapper(b, grok.Node, map[string]string{"GROK_MATCH": `{message: "%{COMBINEDAPACHELOG}"}`})
	line := `192.0.2.9 - - [04/Mar/2026:05:06:07 +0000] "GET /cart HTTP/1.1" 200 512 "-" "curl/8"`
	batch := nodetest.Messages(slices.Repeat([]string{line}, 500)...)
	b.ReportAllocs()
	for b.Loop() {
		if _, _, err := mapper.Map(b.Context(), batch); err != nil {
			b.Fatal(err)
		}
	}
}
