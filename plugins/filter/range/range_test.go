package rangefilter_test

import (
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	rangefilter "github.com/numastash/numastash/plugins/filter/range"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", rangefilter.Node)
}
