package csvfilter_test

import (
	"slices"
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	csvfilter "github.com/numastash/numastash/plugins/filter/csv"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", csvfilter.Node)
}

func BenchmarkTwelveColumns(b *testing.B) {
	mapper := nodetest.Mapper(b, csvfilter.Node, map[string]string{
		"CSV_COLUMNS": "[id, time, user, city, country, item, count, price, paid, method, agent, note]",
		"CSV_CONVERT": "{id: integer, count: integer, price: float}",
	})
	batch := nodetest.Messages(slices.Repeat([]string{`48213,2026-03-04T05:06:07Z,ann,Oslo,NO,lamp,3,19.90,true,card,curl/8.5,"left, by the door"`}, 100)...)
	for b.Loop() {
		if _, _, err := mapper.Map(b.Context(), batch); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(batch)), "ns/event")
}
