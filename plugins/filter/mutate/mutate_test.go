package mutate_test

import (
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/mutate"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", mutate.Node)
}

func TestDataFlowExamples(t *testing.T) {
	nodetest.Run(t, "testdata/dataflow.yaml", mutate.Node)
}
