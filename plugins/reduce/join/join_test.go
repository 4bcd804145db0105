package join_test

import (
	"math/rand/v2"
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/reduce/join"
	"github.com/numastash/numastash/test/sqltest"
)

func TestCases(t *testing.T) {
	nodetest.RunReducer(t, "testdata/cases.yaml", join.Node)
}

func TestAgreesWithSQLite(t *testing.T) {
	keys := []string{"", "null", "1", "1.0", "2", "-3", "2.5", `""`, `"a"`, `"A"`}
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 2))
		left := sqltest.RandomTable(random, "l", 25, sqltest.Column{Name: "side", Values: []string{"1"}},
			sqltest.Column{Name: "a", Values: keys}, sqltest.Column{Name: "b", Values: keys[:5]}, sqltest.Column{Name: "v", Values: keys[2:]})
		right := sqltest.RandomTable(random, "r", 25,
			sqltest.Column{Name: "x", Values: keys}, sqltest.Column{Name: "y", Values: keys[:5]}, sqltest.Column{Name: "v", Values: keys})
		kind := []string{"inner", "left", "right", "full"}[seed%4]
		on := [][2]string{{"a = x", "nullif(a, '') = x"}, {"[a = x, b = y]", "nullif(a, '') = x AND b = y"}}[seed/4%2]
		reduction := nodetest.Reduction(t, join.Node, map[string]string{"JOIN_LEFT": "[side] == 1", "JOIN_ON": on[0], "JOIN_TYPE": kind})
		got := nodetest.Reduce(t, reduction, sqltest.Interleave(random, left, right)...)
		sqltest.Agree(t, nodetest.Payloads(got), sqltest.Query(t,
			"SELECT l.*, x, y, r.v right_v FROM l "+kind+" JOIN r ON "+on[1]+" ORDER BY l.rowid NULLS LAST, r.rowid", left, right))
	}
}
