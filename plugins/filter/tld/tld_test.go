package tld_test

import (
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/tld"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", tld.Node)
}

func BenchmarkTLD(b *testing.B) {
	nodetest.Bench(b, nodetest.Mapper(b, tld.Node, map[string]string{"TLD_SOURCE": "host"}), `{"host":"www.example.co.uk"}`)
}
