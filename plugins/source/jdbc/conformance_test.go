package jdbc_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/plugins/source/jdbc"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

func TestMain(m *testing.M) { testkit.Main(m, jdbc.Node) }

func TestJDBCSourceConforms(t *testing.T) {
	t.Parallel()
	for _, product := range testserver.SQLProducts {
		t.Run(product, func(t *testing.T) {
			t.Parallel()
			conformance.Source(t, func(t *testing.T) conformance.Origin {
				db := testserver.NewSQL(t, product)
				db.Exec("CREATE TABLE records (id INTEGER)")
				origin := conformance.Origin{
					Command: testkit.Command("source jdbc", map[string]string{
						"JDBC_CONNECTION_STRING": db.URL, "JDBC_SCHEDULE": "20ms", "JDBC_TRACKING_COLUMN": "id", "JDBC_INITIAL_VALUE": "-1",
						"JDBC_STATEMENT": "SELECT id, concat(id, '') AS message FROM records WHERE id > :sql_last_value",
					}),
					Add: func(records []string) { db.Exec("INSERT INTO records VALUES (" + strings.Join(records, "), (") + ")") }, GivesIDs: true,
				}
				if product != testserver.SQLite {
					origin.Outage = &db.Gate
				}
				return origin
			})
		})
	}
}

func TestJDBCIgnoresTheHostsZone(t *testing.T) {
	t.Parallel()
	testserver.EachSQL(t, func(t *testing.T, db *testserver.SQL) {
		db.Exec("CREATE TABLE t (id INTEGER, at DATETIME)")
		state := t.TempDir()
		for _, c := range []struct{ zone, row, want string }{
			{"Europe/Berlin", "1, '2025-03-30 02:30:00'", `{"id":1,"at":"2025-03-30T02:30:00.000Z"}`},
			{"Asia/Seoul", "2, '2025-03-30 02:30:00'", `{"id":2,"at":"2025-03-30T02:30:00.000Z"}`},
			{"America/Denver", "3, '2025-03-30 02:30:01'", `{"id":3,"at":"2025-03-30T02:30:01.000Z"}`},
		} {
			db.Exec("INSERT INTO t VALUES (" + c.row + ")")
			source := exec.Command("numastash", "source", "jdbc", "--local")
			source.Env = []string{
				"TZ=" + c.zone, "PGTZ=" + c.zone, "STATE_URL=file://" + state, "JDBC_CONNECTION_STRING=" + db.URL, "JDBC_MODE=batch",
				"JDBC_STATEMENT=SELECT * FROM t WHERE at > :sql_last_value", "JDBC_TRACKING_COLUMN=at", "JDBC_TRACKING_COLUMN_TYPE=timestamp",
			}
			if got, err := source.Output(); err != nil || string(got) != c.want+"\n" {
				t.Errorf("in %s it gives %s, %v", c.zone, got, err)
			}
		}
	})
}

func TestJDBCWarnsOfTheFuture(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		columnType, first, second string
		warnings                  int
	}{
		{"timestamp", "'2026-04-30 09:00:00'", "'2062-04-30 09:00:00'", 1},
		{"timestamp", "'2026-04-30 09:00:00'", "'2026-05-01 00:01:00'", 0},
		{"numeric", "7", "2913500000", 0},
	} {
		source := exec.Command("numastash", "source", "jdbc", "--local")
		source.Env = []string{
			"NUMASTASH_NOW=2026-05-01T00:00:00Z", "JDBC_CONNECTION_STRING=sqlite::memory:", "JDBC_MODE=batch", "JDBC_TRACKING_COLUMN=at",
			"JDBC_TRACKING_COLUMN_TYPE=" + c.columnType, "JDBC_STATEMENT=SELECT " + c.first + " AS at UNION SELECT " + c.second,
		}
		if got, err := source.CombinedOutput(); err != nil || strings.Count(string(got), "in the future") != c.warnings {
			t.Errorf("%v gives %s, %v", c, got, err)
		}
	}
}
