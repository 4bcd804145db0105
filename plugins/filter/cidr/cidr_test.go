package cidr_test

import (
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/cidr"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", cidr.Node)
}
