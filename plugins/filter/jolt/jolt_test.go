package jolt_test

import (
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/jolt"
)

func TestCases(t *testing.T) {
	for _, name := range []string{"shift", "operations", "modify", "refused"} {
		t.Run(name, func(t *testing.T) { nodetest.Run(t, "testdata/"+name+".yaml", jolt.Node) })
	}
}
