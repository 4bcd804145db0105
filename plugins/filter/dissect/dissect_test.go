package dissect_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/dissect"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", dissect.Node)
}

// No pattern or text causes a panic, and the pieces of a match make up the text.
func FuzzPattern(f *testing.F) {
	f.Add("%{a->} %{+a/2}|%{?k}=%{&k}", "x  y|k=v: z")
	fixed := nodetest.Mapper(f, dissect.Node, map[string]string{"DISSECT_MAPPING": `{message: "x%{a}: %{b}"}`})
	f.Fuzz(func(t *testing.T, pattern, text string) {
		mapping, _ := json.Marshal(map[string]string{"message": pattern})
		host := node.Host{Variables: config.NewVariables(map[string]string{"DISSECT_MAPPING": string(mapping)}, nil)}
		if mapper, err := host.NewMapper(dissect.Node); err == nil {
			if out := nodetest.Map(t, mapper, "x"+text); strings.Contains(out[0].Reason(), "panic: ") {
				t.Fatal(out[0].Reason())
			}
		}
		if utf8.ValidString(text) && strings.Contains(text, ": ") {
			var got struct{ A, B string }
			if out := nodetest.Map(t, fixed, "x"+text); json.Unmarshal(out[0].Payload, &got) != nil || got.A+": "+got.B != text {
				t.Fatalf("%q gives %s", text, out[0].Payload)
			}
		}
	})
}
