package test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/test/testserver"
)

func TestJDBCSourceConforms(t *testing.T) {
	t.Parallel()
	for _, product := range testserver.SQLProducts {
		t.Run(product, func(t *testing.T) {
			t.Parallel()
			conformance.Source(t, func(t *testing.T) conformance.Origin {
				db := testserver.NewSQL(t, product)
				db.Exec("CREATE TABLE records (id INTEGER)")
				origin := conformance.Origin{
					Command: command("source jdbc", map[string]string{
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

func TestJDBCSinkConforms(t *testing.T) {
	t.Parallel()
	for _, product := range testserver.SQLProducts {
		t.Run(product, func(t *testing.T) {
			t.Parallel()
			conformance.Sink(t, func(t *testing.T) conformance.Destination {
				db := testserver.NewSQL(t, product)
				db.Exec("CREATE TABLE records (message TEXT NOT NULL)")
				destination := conformance.Destination{
					Command:      command("sink jdbc", map[string]string{"JDBC_CONNECTION_STRING": db.URL, "JDBC_TABLE": "records"}),
					Stored:       func() []string { return db.Texts("SELECT message FROM records") },
					Unacceptable: []byte(`{"message":null}`),
				}
				if product != testserver.SQLite {
					destination.Outage = &db.Gate
				}
				return destination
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

func TestPostgresToKafkaExample(t *testing.T) {
	product := testserver.PostgreSQL
	if !testserver.HasSQL(product) {
		t.Log("there is no PostgreSQL, so SQLite stands in")
		product = testserver.SQLite
	}
	for _, grpc := range []string{"--grpc=false", "--grpc=true"} {
		t.Run(grpc, func(t *testing.T) {
			t.Parallel()
			db, brokers, dir := testserver.NewSQL(t, product), testserver.NewKafka(t), t.TempDir()
			topic := brokers.NewTopic(1)
			secretFile := writeSecret(t, dir, "connections", map[string]string{"JDBC_CONNECTION_STRING": db.URL, "KAFKA_BROKERS": brokers.Brokers})
			for _, change := range []string{
				readFile(t, repository(t, "examples/postgres-to-kafka/orders.sql")),
				"INSERT INTO orders VALUES (2, 'late', 1.25, '2026-03-02 09:06:00')",
				"UPDATE orders SET total = 9.95, updated_at = '2026-03-02 09:10:00' WHERE id = 1",
				"DELETE FROM orders WHERE id = 2",
			} {
				db.Exec(change)
				numastash(t, dir, "run", grpc, "--once", "--state", "state", "--set", "changes.KAFKA_TOPIC="+topic,
					repository(t, "examples/postgres-to-kafka/pipeline.yaml"), secretFile)
			}
			var got []string
			for _, record := range brokers.Consume(topic) {
				got = append(got, string(record.Key)+" "+string(record.Value))
			}
			if want := []string{
				`1 {"id":1,"customer":"north-depot","total":19.95,"updated_at":"2026-03-02T09:00:00.000Z"}`,
				`9007199254740993 {"id":9007199254740993,"customer":null,"total":240.25,"updated_at":"2026-03-02T09:10:00.000Z"}`,
				`2 {"id":2,"customer":"late","total":1.25,"updated_at":"2026-03-02T09:06:00.000Z"}`,
				`1 {"id":1,"customer":"north-depot","total":9.95,"updated_at":"2026-03-02T09:10:00.000Z"}`,
			}; !slices.Equal(got, want) {
				t.Errorf("the topic has:\n%s", strings.Join(got, "\n"))
			}
		})
	}
}

func BenchmarkJDBCSourceMemory(b *testing.B) {
	const rows = 1_000_000
	for _, product := range testserver.SQLProducts {
		b.Run(product, func(b *testing.B) {
			db := testserver.NewSQL(b, product)
			db.Exec("CREATE TABLE t (id BIGINT PRIMARY KEY, at DATETIME, total DECIMAL(12, 2), note TEXT)",
				"INSERT INTO t SELECT n, '2026-03-02 09:00:00', n * 0.25, concat('"+strings.Repeat("x", 150)+"', n) FROM "+db.Series(1, rows))
			for _, c := range []struct{ name, column, columnType string }{{"a million rows", "id", "numeric"}, {"a million ties", "at", "timestamp"}} {
				b.Run(c.name, func(b *testing.B) {
					for b.Loop() {
						peakMemory(b, "jdbc", map[string]string{
							"JDBC_CONNECTION_STRING": db.URL, "JDBC_MODE": "batch", "STATE_URL": "file://" + b.TempDir(),
							"JDBC_STATEMENT":       "SELECT * FROM t WHERE " + c.column + " > :sql_last_value",
							"JDBC_TRACKING_COLUMN": c.column, "JDBC_TRACKING_COLUMN_TYPE": c.columnType,
						}, rows)
					}
				})
			}
		})
	}
}
