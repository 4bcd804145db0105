package kv_test

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/kv"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", kv.Node)
}

// Any text gives one event, and a quoted value comes back as it was.
func FuzzPairs(f *testing.F) {
	f.Add(`a="x y" b=(1 c=\`, "p=q r")
	plain := nodetest.Mapper(f, kv.Node, map[string]string{"KV_TARGET": "kv"})
	patterns := nodetest.Mapper(f, kv.Node, map[string]string{"KV_FIELD_SPLIT_PATTERN": ", *", "KV_VALUE_SPLIT_PATTERN": "=+", "KV_RECURSIVE": "true", "KV_TRIM_KEY": "é "})
	f.Fuzz(func(t *testing.T, text, value string) {
		for _, mapper := range []*node.Mapper{plain, patterns} {
			if out := nodetest.Map(t, mapper, "x"+text); len(out) != 1 || strings.Contains(out[0].Reason(), "panic: ") {
				t.Fatalf("%q gives %v", text, out)
			}
		}
		if value == "" || strings.ContainsAny(value, `"\`) || !utf8.ValidString(value) {
			return
		}
		var got struct{ KV map[string]string }
		out := nodetest.Map(t, plain, `a="`+value+`" b=2`)
		if err := json.Unmarshal(out[0].Payload, &got); err != nil || !maps.Equal(got.KV, map[string]string{"a": value, "b": "2"}) {
			t.Fatalf("%q gives %s", value, out[0].Payload)
		}
	})
}
