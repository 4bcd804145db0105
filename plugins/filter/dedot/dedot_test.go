package dedot_test

import (
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/dedot"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", dedot.Node)
}
