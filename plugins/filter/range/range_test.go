package rangefilter_test

import (
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	rangefilter "github.com/numastash/numastash/plugins/filter/range"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", rangefilter.Node)
}

func BenchmarkRange(b *testing.B) {
	nodetest.Bench(b, nodetest.Mapper(b, rangefilter.Node, map[string]string{"RANGE_RANGES": "[status, 200, 299, 'tag:ok', seconds, 1, 1e9, 'tag:slow']"}), nodetest.Request)
}
