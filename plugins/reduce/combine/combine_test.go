package combine_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/reduce/combine"
)

func TestCases(t *testing.T) {
	nodetest.RunReducer(t, "testdata/cases.yaml", combine.Node)
}

func TestResultsFitAPipelinesBuffer(t *testing.T) {
	host := node.Host{Variables: config.NewVariables(map[string]string{"NUMASTASH_MAX_MESSAGE_BYTES": "8192"}, nil), Link: node.Buffer}
	reduction, err := host.NewReduction(combine.Node)
	if err != nil {
		t.Fatal(err)
	}
	results := nodetest.Payloads(nodetest.Reduce(t, reduction, slices.Repeat([]string{`"twenty bytes of it"`}, 2000)...))
	if all := strings.Join(results, ""); len(results) > 7 || strings.Count(all, "twenty") != 2000 {
		t.Errorf("got %d results: %.200s", len(results), all)
	}
}
