package hbase_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/plugins/sink/hbase"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

func TestMain(m *testing.M) { testkit.Main(m, hbase.Node) }

func TestHBaseSinkConforms(t *testing.T) {
	t.Parallel()
	conformance.Sink(t, func(t *testing.T) conformance.Destination {
		h := testserver.NewHBase(t)
		return conformance.Destination{
			Command: testkit.Command("sink hbase", map[string]string{"HBASE_ENDPOINT": h.URL, "HBASE_TABLE": h.Table, "HBASE_ROW_KEY": "%{message}", "HBASE_COLUMNS": `{"d:m": message}`}),
			Stored:  func() []string { return slices.Collect(maps.Keys(h.Rows())) }, Outage: &h.Gate, Unacceptable: []byte(strings.Repeat("x", 1001)),
		}
	})
}
