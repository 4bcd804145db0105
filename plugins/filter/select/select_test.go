package selectfilter_test

import (
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	selectfilter "github.com/numastash/numastash/plugins/filter/select"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", selectfilter.Node)
}
