package key_test

import (
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/key"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", key.Node)
}
