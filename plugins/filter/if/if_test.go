package iffilter_test

import (
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	iffilter "github.com/numastash/numastash/plugins/filter/if"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", iffilter.Node)
}
