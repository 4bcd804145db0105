package split_test

import (
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/split"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", split.Node)
}

func TestALongArrayIsNotCopied(t *testing.T) {
	const count = 20_000
	in := `{"a":[` + strings.Repeat(`{"n":1},`, count-1) + `{"n":1}]}`
	for option, want := range map[string]string{"SPLIT_TARGET": `{"a":{"n":1}}`, "SPLIT_REMOVE_FIELD": `{"n":1}`} {
		out := nodetest.Map(t, nodetest.Mapper(t, split.Node, map[string]string{"SPLIT_FIELD": "a", option: "a"}), in)
		if len(out) != count || string(out[0].Payload) != want {
			t.Errorf("%s: %d outputs, the first %.80s", option, len(out), out[0].Payload)
		}
	}
}
