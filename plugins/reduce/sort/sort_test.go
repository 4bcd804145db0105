package sort_test

import (
	"math/rand/v2"
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/reduce/sort"
	"github.com/numastash/numastash/test/sqltest"
)

func TestCases(t *testing.T) {
	nodetest.RunReducer(t, "testdata/cases.yaml", sort.Node)
}

func TestAgreesWithSQLite(t *testing.T) {
	values := []string{"", "null", "0", "2", "2.0", "10", "-3.5", "1e2", `""`, `"a"`, `"B"`, `"ab"`, `"é"`}
	for seed := range uint64(100) {
		table := sqltest.RandomTable(rand.New(rand.NewPCG(seed, 1)), "t", 60,
			sqltest.Column{Name: "a", Values: values}, sqltest.Column{Name: "b", Values: values}, sqltest.Column{Name: "c", Values: values})
		by := [][2]string{{"a", "a"}, {"-a", "a DESC"}, {"[a, -b]", "a, b DESC"}, {"[-b, a]", "b DESC, a"}}[seed%4]
		got := nodetest.Reduce(t, nodetest.Reduction(t, sort.Node, map[string]string{"SORT_BY": by[0]}), table.Rows...)
		sqltest.Agree(t, nodetest.Payloads(got), sqltest.Query(t, "SELECT * FROM t ORDER BY "+by[1]+", rowid", table))
	}
}
