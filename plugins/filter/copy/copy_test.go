package copyfilter_test

import (
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	copyfilter "github.com/numastash/numastash/plugins/filter/copy"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", copyfilter.Node)
}
