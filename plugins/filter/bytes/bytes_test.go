package bytesfilter_test

import (
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	bytesfilter "github.com/numastash/numastash/plugins/filter/bytes"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", bytesfilter.Node)
}

func BenchmarkBytes(b *testing.B) {
	nodetest.Bench(b, nodetest.Mapper(b, bytesfilter.Node, map[string]string{"BYTES_SOURCE": "size", "BYTES_TARGET": "n"}), `{"size":"5.3 GB"}`)
}
