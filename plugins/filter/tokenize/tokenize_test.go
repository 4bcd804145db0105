package tokenize_test

import (
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/tokenize"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", tokenize.Node)
}
