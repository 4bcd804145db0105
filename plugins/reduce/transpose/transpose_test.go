package transpose_test

import (
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/reduce/transpose"
)

func TestCases(t *testing.T) {
	nodetest.RunReducer(t, "testdata/cases.yaml", transpose.Node)
}
