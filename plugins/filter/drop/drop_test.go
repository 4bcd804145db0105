package drop_test

import (
	"slices"
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/drop"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", drop.Node)
}

// The bounds are ten standard deviations wide.
func TestAPercentage(t *testing.T) {
	for percentage, want := range map[string][2]int{"0": {10_000, 10_000}, "10": {8700, 9300}} {
		mapper := nodetest.Mapper(t, drop.Node, map[string]string{"DROP_PERCENTAGE": percentage})
		if kept := len(nodetest.Map(t, mapper, slices.Repeat([]string{"{}"}, 10_000)...)); kept < want[0] || kept > want[1] {
			t.Errorf("%s%% keeps %d", percentage, kept)
		}
	}
}
