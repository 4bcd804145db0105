package bytesfilter_test

import (
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	bytesfilter "github.com/numastash/numastash/plugins/filter/bytes"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", bytesfilter.Node)
}
