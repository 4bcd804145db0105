package sql_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/sql"
	"github.com/numastash/numastash/test/testserver"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", sql.Node)
}

func mapper(t *testing.T, db *testserver.SQL, statement string) *node.Mapper {
	return nodetest.Mapper(t, sql.Node, map[string]string{"SQL_CONNECTION_STRING": db.URL, "SQL_STATEMENT": statement, "SQL_MAX_ROWS": "2", "SQL_CONNECTIONS": "3"})
}

func TestStatements(t *testing.T) {
	testserver.EachSQL(t, func(t *testing.T, db *testserver.SQL) {
		db.Exec("CREATE TABLE t (id BIGINT PRIMARY KEY, total DECIMAL(6, 2), at DATETIME, note TEXT)",
			"INSERT INTO t VALUES (9007199254740992, 1.25, '2026-03-02 09:00:00', 'a'), (9007199254740993, 2.75, NULL, 'b')")
		for _, c := range []struct{ statement, in, added string }{
			{"SELECT note FROM t WHERE id = :id", `{"id":9007199254740993`, `,"rows":[{"note":"b"}]`},
			{"SELECT * FROM t WHERE total < :x", `{"x":1.26`, `,"rows":[{"id":9007199254740992,"total":1.25,"at":"2026-03-02T09:00:00.000Z","note":"a"}]`},
			{"SELECT id FROM t WHERE note = :x", `{"x":"' OR ''='"`, `,"rows":[]`},
			{"SELECT id FROM t WHERE note = :x", `{"x":0`, `,"rows":[]`},
			{"SELECT id FROM t WHERE note = :x", `{"x":false`, `,"rows":[]`},
			{"SELECT note FROM t ORDER BY id LIMIT :x", `{"x":1`, `,"rows":[{"note":"a"}]`},
			{"SELECT note FROM t ORDER BY id", `{"x":1`, `,"rows":[{"note":"a"},{"note":"b"}]`},
			{"INSERT INTO t (id) VALUES (:id) RETURNING id", `{"id":1`, `,"rows":[{"id":1}]`},
			{"INSERT INTO t (id) VALUES (:id)", `{"id":1`, `,"tags":["_sqlfailure"]`},
			{"SELECT note FROM t", `{"x":1`, `,"tags":["_sqlfailure"]`},
			{"UPDATE t SET note = :x WHERE id = 1", `{"x":"c"`, ``},
			{"DELETE FROM t WHERE id > :id", `{"id":1`, ``},
			{"SELECT note FROM t", `{"x":1`, `,"rows":[{"note":"c"}]`},
		} {
			if db.Product == testserver.MySQL && strings.Contains(c.statement, "RETURNING") { // which it lacks
				c.statement, c.added = "INSERT INTO t (id) VALUES (:id)", ""
			}
			out := nodetest.Map(t, mapper(t, db, c.statement), c.in+"}")
			if got := string(out[0].Payload); got != c.in+c.added+"}" {
				t.Errorf("%s gives %s %s", c.statement, got, out[0].Reason())
			}
		}
	})
}

func TestEventsWaitOutAnOutage(t *testing.T) {
	testserver.EachSQL(t, func(t *testing.T, db *testserver.SQL) {
		db.SetDown(true)
		done := make(chan []string)
		lookUp := mapper(t, db, "SELECT n FROM t WHERE n = :n")
		go func() { done <- nodetest.Payloads(nodetest.Map(t, lookUp, slices.Repeat([]string{`{"n":1}`}, 200)...)) }()
		time.Sleep(100 * time.Millisecond)
		db.SetDown(false)
		time.Sleep(100 * time.Millisecond)
		db.Exec("CREATE TABLE t AS SELECT 1 AS n")
		if got := <-done; !slices.Equal(got, slices.Repeat([]string{`{"n":1,"rows":[{"n":1}]}`}, 200)) {
			t.Errorf("got %s", slices.Compact(got))
		}
	})
}

func bounded(t *testing.T, db *testserver.SQL, statement string, limit time.Duration) *node.Mapper {
	host := node.Host{Variables: config.NewVariables(map[string]string{"SQL_CONNECTION_STRING": db.URL, "SQL_STATEMENT": statement}, nil), GiveUpAfter: limit}
	m, err := host.NewMapper(sql.Node)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestABoundedRunEndsAndTagsNothing(t *testing.T) {
	testserver.EachSQL(t, func(t *testing.T, db *testserver.SQL) {
		db.Exec("CREATE TABLE t (n INTEGER)")
		batch := nodetest.Messages(slices.Repeat([]string{`{"n":1}`}, 200)...)
		for statement, cause := range map[string]string{"SELECT * FROM absent": "absent", "INSERT INTO t VALUS (:n)": "syntax"} {
			m := bounded(t, db, statement, time.Hour)
			if out, _, err := m.Map(t.Context(), batch); len(out) > 0 || err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("%s gives %d events and %v", statement, len(out), err)
			}
			if err := m.Connector()(t.Context()); err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("connecting for %s gives %v", statement, err)
			}
		}
		if err := bounded(t, db, "INSERT INTO t VALUES (:n)", 0).Connector()(t.Context()); err != nil {
			t.Error(err)
		}
		m := bounded(t, db, "SELECT n FROM t", 50*time.Millisecond)
		if got := nodetest.Payloads(nodetest.Map(t, m, `{}`)); got[0] != `{"rows":[]}` {
			t.Errorf("after connecting there is %s", got)
		}
		db.Exec("DROP TABLE t")
		if out, _, err := m.Map(t.Context(), batch); len(out) > 0 || err == nil || !strings.Contains(err.Error(), "gave up after 50ms") {
			t.Errorf("a table that goes gives %d events and %v", len(out), err)
		}
	})
}

func TestABadValueHoldsNothingUp(t *testing.T) {
	testserver.EachSQL(t, func(t *testing.T, db *testserver.SQL) {
		statements := []string{"SELECT json_extract('{}', :x)"}
		if strings.Contains(db.URL, "postgres") {
			statements = []string{"SELECT to_tsquery(:x)", "SELECT :x::jsonpath", "SELECT :x::tsvector"}
		} else if !strings.Contains(db.URL, "sqlite") {
			db.Exec("CREATE TABLE t (note TEXT CHARACTER SET latin1)")
			statements = []string{"SELECT 'a' REGEXP :x", "SELECT * FROM t WHERE note = :x"}
		}
		for _, statement := range statements {
			if out := nodetest.Map(t, bounded(t, db, statement, time.Second), `{"x":"( '😀 &"}`); !out[0].Failed() {
				t.Errorf("%s gives %s", statement, out[0].Payload)
			}
		}
	})
}

func TestTextsHaveTheDatabasesCollation(t *testing.T) {
	testserver.EachSQL(t, func(t *testing.T, db *testserver.SQL) {
		if !db.SpeaksMySQL() {
			t.Skip("only MySQL's connection has a collation")
		}
		for _, change := range []string{"", "COLLATE utf8mb4_unicode_ci", "CHARACTER SET latin1"} {
			if change != "" {
				db.Exec("ALTER DATABASE "+change, "DROP TABLE t")
			}
			db.Exec("CREATE TABLE t (id INTEGER, code VARCHAR(9))", "INSERT INTO t VALUES (7, '7')")
			out := nodetest.Map(t, bounded(t, db, "SELECT :x AS y FROM t WHERE code = CAST(id AS CHAR)", time.Second), `{"x":"😀"}`)
			if got := string(out[0].Payload); got != `{"x":"😀","rows":[{"y":"😀"}]}` {
				t.Errorf("%q gives %s %s", change, got, out[0].Reason())
			}
		}
	})
}

func TestAnUnlistedErrorOfOneEventIsItsFailure(t *testing.T) {
	testserver.EachSQL(t, func(t *testing.T, db *testserver.SQL) {
		statement, good := "SELECT 'a' LIKE 'a' ESCAPE :x", "!"
		if db.Product == testserver.PostgreSQL {
			statement, good = "SELECT current_setting(:x)", "timezone"
		}
		m := bounded(t, db, statement, time.Minute)
		for _, x := range []string{good, "nonsense", good} {
			if out := nodetest.Map(t, m, `{"x":"`+x+`"}`); out[0].Failed() != (x != good) {
				t.Errorf("%s gives %s", x, out[0].Payload)
			}
		}
	})
}

func TestAParameterWithoutATypeIsNotMisread(t *testing.T) {
	const found, failed = `"rows":[{"id":7}]`, "_sqlfailure"
	testserver.EachSQL(t, func(t *testing.T, db *testserver.SQL) {
		db.Exec("CREATE TABLE t (id INTEGER PRIMARY KEY, at DATETIME, note TEXT)", "INSERT INTO t VALUES (7, '2026-03-02 07:00:00', '2026-03-02T09:00:00+02:00')")
		for _, c := range []struct{ products, where, x, want string }{
			{"PostgreSQL MySQL MariaDB", "id = :x", `"7x"`, failed},
			{"PostgreSQL MySQL MariaDB", "id = :x", `"7"`, found},
			{"PostgreSQL MySQL MariaDB", "note = :x", `"2026-03-02T09:00:00+02:00"`, found},
			{"PostgreSQL MySQL", "at = :x", `"2026-03-02T09:00:00+02:00"`, found},
			{"MariaDB", "at = :x", `"2026-03-02T09:00:00+02:00"`, failed},
			{"PostgreSQL MySQL MariaDB", "at = :x", `"2026-03-02T07:00:00Z"`, found},
			{"PostgreSQL", "id = ANY(:x)", `[6,7]`, found},
		} {
			if !strings.Contains(c.products, db.Product) {
				continue
			}
			out := nodetest.Map(t, bounded(t, db, "SELECT id FROM t WHERE "+c.where, time.Second), `{"x":`+c.x+`}`)
			if !strings.Contains(string(out[0].Payload), c.want) {
				t.Errorf("%s gives %s %s", c.where, out[0].Payload, out[0].Reason())
			}
		}
	})
}

func TestTheCacheAnswersForTheSameParameters(t *testing.T) {
	testserver.EachSQL(t, func(t *testing.T, db *testserver.SQL) {
		db.Exec("CREATE TABLE t AS SELECT 1 AS n")
		cached := nodetest.Mapper(t, sql.Node, map[string]string{
			"SQL_CONNECTION_STRING": db.URL, "SQL_STATEMENT": "SELECT n FROM t WHERE n >= :x", "SQL_CACHE_SIZE": "9", "SQL_CACHE_EXPIRATION": "1h",
		})
		nodetest.Map(t, cached, `{"x":1}`, `{"x":2}`)
		db.Exec("UPDATE t SET n = 3")
		got := nodetest.Payloads(nodetest.Map(t, cached, `{"x":1}`, `{"x":2}`, `{"x":3}`))
		if want := []string{`{"x":1,"rows":[{"n":1}]}`, `{"x":2,"rows":[]}`, `{"x":3,"rows":[{"n":3}]}`}; !slices.Equal(got, want) {
			t.Errorf("got %s", got)
		}
	})
}
