package merge_test

import (
	"math/rand/v2"
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/reduce/merge"
	"github.com/numastash/numastash/test/sqltest"
)

func TestCases(t *testing.T) {
	nodetest.RunReducer(t, "testdata/cases.yaml", merge.Node)
}

func TestAgreesWithSQLite(t *testing.T) {
	values := []string{"", "null", "1", "1.0", "2.5", `"1"`, `"a"`}
	const fields = "{a: a, b: {left: b, right: y}, c: {right: z}}"
	const all = "SELECT a, b, NULL c, rowid place FROM l UNION ALL SELECT a, y, z, 1000 + rowid FROM r"
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 3))
		left := sqltest.RandomTable(random, "l", 30, sqltest.Column{Name: "side", Values: []string{"1"}},
			sqltest.Column{Name: "a", Values: values}, sqltest.Column{Name: "b", Values: values})
		right := sqltest.RandomTable(random, "r", 30,
			sqltest.Column{Name: "a", Values: values}, sqltest.Column{Name: "y", Values: values}, sqltest.Column{Name: "z", Values: values[:3]})
		distinct := [][2]string{{"false", "ORDER BY place"}, {"true", "GROUP BY a, b, c ORDER BY min(place)"}}[seed%2]
		reduction := nodetest.Reduction(t, merge.Node, map[string]string{"MERGE_LEFT": "[side] == 1", "MERGE_FIELDS": fields, "MERGE_DISTINCT": distinct[0]})
		got := nodetest.Reduce(t, reduction, sqltest.Interleave(random, left, right)...)
		sqltest.Agree(t, nodetest.Payloads(got), sqltest.Query(t, "SELECT a, b, c FROM ("+all+") "+distinct[1], left, right))
	}
}
