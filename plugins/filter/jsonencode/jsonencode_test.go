package jsonencode_test

import (
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/jsonencode"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", jsonencode.Node)
}
