package aggregate_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/reduce/aggregate"
	"github.com/numastash/numastash/test/sqltest"
)

func TestCases(t *testing.T) {
	nodetest.RunReducer(t, "testdata/cases.yaml", aggregate.Node)
}

func TestAgreesWithSQLite(t *testing.T) {
	const fields = `{n: count(), c: count(v), d: count_distinct(v), words: count_distinct(w), sum: sum(v), avg: avg(v),
  min: min(v), max: max(v), least: min(w), most: max(w), first: first(w), last: last(w)}`
	const functions = `count(*) n, count(v) c, count(DISTINCT v) d, count(DISTINCT w) words, sum(v) sum, avg(v) avg,
		min(v) min, max(v) max, min(w) least, max(w) most,
		json_group_array(w ORDER BY k DESC, id) FILTER (WHERE w NOT NULL) ->> '$[0]' first,
		json_group_array(w ORDER BY k DESC, id) FILTER (WHERE w NOT NULL) ->> '$[#-1]' last`
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 7))
		table := sqltest.RandomTable(random, "t", 60,
			sqltest.Column{Name: "a", Values: []string{"", "null", "1", "1.0", "-2", "10", `"x"`, `"é"`}},
			sqltest.Column{Name: "b", Values: []string{"null", `""`, `"y"`}},
			sqltest.Column{Name: "k", Values: []string{"", "9", "10", "2.5", `"k"`}},
			sqltest.Column{Name: "v", Values: []string{"", "null", "0", "3", "3.00", "-17", "0.1", "0.25", "1e3", "-4.5e-2", fmt.Sprint(random.Int32())}},
			sqltest.Column{Name: "w", Values: []string{"", "null", `"a"`, `"B"`, `"ab"`, `"ü"`, "7", "12"}})
		groupBy, every := []string{"a", "b", "a, b", "b, a"}[seed%4], []int{0, 0, 1, 3, 7}[seed%5]
		variables := map[string]string{"AGGREGATE_GROUP_BY": "[" + groupBy + "]", "AGGREGATE_FIELDS": fields, "AGGREGATE_SORT_BY": "-k"}
		if groupBy == "a" || groupBy == "b" {
			variables["AGGREGATE_GROUP_BY"] = groupBy
		}
		cycle := "0"
		if every > 0 {
			variables["AGGREGATE_EVERY"] = fmt.Sprint(every)
			cycle = fmt.Sprintf("(row_number() OVER (PARTITION BY %s ORDER BY k DESC, rowid) - 1) / %d", groupBy, every)
		}
		reduction := nodetest.Reduction(t, aggregate.Node, variables)
		got := nodetest.Payloads(nodetest.Reduce(t, reduction, table.Rows...))
		sqltest.Agree(t, got, sqltest.Query(t, fmt.Sprintf(
			"SELECT %[1]s, %[2]s FROM (SELECT *, rowid id, %[3]s cycle FROM t) GROUP BY %[1]s, cycle ORDER BY %[1]s, cycle", groupBy, functions, cycle), table))
		if merged := nodetest.Payloads(nodetest.ReduceInSessions(t, reduction, 2+random.IntN(4), table.Rows...)); !slices.Equal(merged, got) {
			t.Fatalf("seed %d: merged sessions give\n%s\nand one window\n%s", seed, merged, got)
		}
	}
}
