package convertfilter_test

import (
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	convertfilter "github.com/numastash/numastash/plugins/filter/convert"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", convertfilter.Node)
}
