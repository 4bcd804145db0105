package jdbc

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/test/testserver"
)

const byTime = "SELECT * FROM t WHERE at > :sql_last_value"

// fixture is a table t (id, at), and a source that tracks at.
type fixture struct {
	*testserver.SQL
	t         *testing.T
	state     string
	variables map[string]string
}

func eachDatabase(t *testing.T, test func(*fixture)) {
	t.Parallel()
	testserver.EachSQL(t, func(t *testing.T, db *testserver.SQL) { test(newFixture(t, db)) })
}

func newFixture(t *testing.T, db *testserver.SQL) *fixture {
	f := &fixture{SQL: db, t: t, state: t.TempDir()}
	f.variables = map[string]string{"STATE_URL": "file://" + f.state}
	f.set("CONNECTION_STRING="+db.URL, "STATEMENT="+byTime, "TRACKING_COLUMN=at", "TRACKING_COLUMN_TYPE=timestamp", "SCHEDULE=20ms")
	f.Exec("CREATE TABLE t (id INTEGER, at DATETIME(6))")
	return f
}

func (f *fixture) set(options ...string) {
	for _, option := range options {
		name, value, _ := strings.Cut(option, "=")
		if f.variables["JDBC_"+name] = value; value == "" {
			delete(f.variables, "JDBC_"+name)
		}
	}
}

func (f *fixture) untrack(statement string) {
	f.set("STATEMENT="+statement, "TRACKING_COLUMN=", "TRACKING_COLUMN_TYPE=")
}

func (f *fixture) insert(id int, clock string) {
	f.Exec(fmt.Sprintf("INSERT INTO t VALUES (%d, '2025-10-26 %s')", id, clock))
}

func (f *fixture) insertTies(from, through int, clock string) {
	f.Exec(fmt.Sprintf("INSERT INTO t SELECT n, '2025-10-26 %s' FROM %s", clock, f.Series(from, through)))
}

func (f *fixture) start() *nodetest.Source {
	return nodetest.StartSource(f.t, Node, f.variables)
}

func (f *fixture) runBatch() ([]event.Message, error) {
	return nodetest.StartSource(f.t, Node, f.variables, map[string]string{"JDBC_MODE": "batch"}).All()
}

// batch runs a new source from the checkpoint, and returns its ids.
func (f *fixture) batch() []int {
	f.t.Helper()
	return f.ids(f.runBatch())
}

func (f *fixture) take(source *nodetest.Source, count int) []int {
	f.t.Helper()
	return f.ids(source.Take(count, time.Minute))
}

func (f *fixture) ids(messages []event.Message, err error) (ids []int) {
	f.t.Helper()
	f.check(err)
	for _, m := range messages {
		var row struct{ ID int }
		f.check(json.Unmarshal(m.Payload, &row))
		ids = append(ids, row.ID)
	}
	return ids
}

func (f *fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) expect(got []int, want ...int) {
	f.t.Helper()
	if slices.Sort(got); !slices.Equal(got, want) {
		f.t.Fatalf("got %d rows, %.200s; want %d, %.200s", len(got), fmt.Sprint(got), len(want), fmt.Sprint(want))
	}
}

func (f *fixture) expectNoMore(source *nodetest.Source) {
	f.t.Helper()
	f.expect(f.ids(source.Take(1, 300*time.Millisecond)))
}

func series(from, through int) (ids []int) {
	for id := from; id <= through; id++ {
		ids = append(ids, id)
	}
	return ids
}

func TestTies(t *testing.T) {
	eachDatabase(t, func(f *fixture) {
		f.insert(2, "09:00:00")
		source := f.start()
		f.expect(f.take(source, 1), 2)
		f.insert(1, "09:00:00")
		f.expect(f.take(source, 1), 1)
		f.expectNoMore(source)
		f.check(source.Close())
		f.insert(0, "09:00:00")
		f.insert(2, "09:00:00") // an equal row is a row too
		f.expect(f.batch(), 0, 2)
		f.expect(f.batch())
	})
}

func TestOtherTrackingColumns(t *testing.T) {
	for columnType, values := range map[string][3]string{
		"BIGINT":         {"numeric", "9007199254740993", "9007199254740994"},
		"DECIMAL(10, 3)": {"numeric", "7.125", "7.126"},
		"DATE":           {"timestamp", "'2025-01-01'", "'2025-01-02'"},
		"TIMESTAMP":      {"timestamp", "'2025-01-01 09:00:00'", "'2025-01-01 09:00:01'"},
		"TIMESTAMPTZ":    {"timestamp", "'2025-01-01T09:00:00-08:00'", "'2025-01-01T09:00:01-08:00'"},
	} {
		t.Run(columnType, func(t *testing.T) {
			eachDatabase(t, func(f *fixture) {
				if columnType == "TIMESTAMPTZ" && f.SpeaksMySQL() {
					f.t.Skip("there TIMESTAMP has that role")
				}
				f.set("STATEMENT=select * from u where v > :SQL_LAST_VALUE order by id desc; -- it's :sql_last_value",
					"TRACKING_COLUMN=V", "TRACKING_COLUMN_TYPE="+values[0], "TIMEZONE=Asia/Seoul")
				f.Exec("CREATE TABLE u (id INTEGER, v " + columnType + ")")
				for id, value := range []string{values[1], values[1], values[2], values[2]} {
					f.Exec(fmt.Sprintf("INSERT INTO u VALUES (%d, %s)", id, value))
					f.expect(f.batch(), id)
				}
			})
		})
	}
}

func TestInitialValueAndKeyColumns(t *testing.T) {
	eachDatabase(t, func(f *fixture) {
		f.set("STATEMENT=SELECT * FROM u WHERE at > :sql_last_value", "KEY_COLUMNS=id", "INITIAL_VALUE=2025-10-26T00:00:00Z", "TIMEZONE=Asia/Seoul")
		f.Exec("CREATE TABLE u (id INTEGER, at DATETIME, views INTEGER)", "INSERT INTO u VALUES (1, '2025-10-26 09:00:00', 0), (2, '2025-10-26 09:00:01', 0)")
		f.expect(f.batch(), 2)
		f.Exec("UPDATE u SET views = 1")
		f.expect(f.batch())
		f.Exec("UPDATE u SET at = '2025-10-26 09:00:02' WHERE id = 2")
		f.expect(f.batch(), 2)
	})
}

func TestLateCommit(t *testing.T) {
	eachDatabase(t, func(f *fixture) {
		commit := func() { f.insert(1, "09:00:00") } // SQLite has one writer at a time
		if f.Product != testserver.SQLite {
			slow, err := f.DB.Begin()
			f.check(err)
			_, err = slow.Exec("INSERT INTO t VALUES (1, '2025-10-26 09:00:00')")
			f.check(err)
			commit = func() { f.check(slow.Commit()) }
		}
		f.insert(2, "09:05:00")
		f.expect(f.batch(), 2)
		commit()
		f.expect(f.batch(), 1)
		f.insert(3, "09:06:00")
		f.expect(f.batch(), 3)
		f.set("OVERLAP=1h")
		f.expect(f.batch())
	})
}

func TestLateCommitOfANumber(t *testing.T) {
	for name, step := range map[string]int{"ids": 1, "Unix microseconds": 1_000_000} {
		t.Run(name, func(t *testing.T) {
			eachDatabase(t, func(f *fixture) {
				f.set("STATEMENT=SELECT * FROM u WHERE v > :sql_last_value", "TRACKING_COLUMN=v", "TRACKING_COLUMN_TYPE=")
				f.Exec("CREATE TABLE u (id INTEGER, v BIGINT)")
				const many = 3 * mostTrailingRows
				for _, c := range []struct {
					clock         string
					from, through int
				}{
					{"09:00", 4, 4},
					{"09:04", 3, 3},
					{"11:00", 2, 2}, // no query ran in between
					{"11:01", 1, 1},
					{"11:02", 10, many},
					{"11:02", many + 2, many + 2},
					{"11:03", many + 1, many + 1},
					{"11:03", 9, 9},
				} {
					f.variables["NUMASTASH_NOW"] = "2026-05-01T" + c.clock + ":00Z"
					f.Exec(fmt.Sprintf("INSERT INTO u SELECT n, 1.0 * n * %d FROM %s", step, f.Series(c.from, c.through)))
					f.expect(f.batch(), series(c.from, c.through)...)
				}
			})
		})
	}
}

func TestRowFromTheFuture(t *testing.T) {
	eachDatabase(t, func(f *fixture) {
		f.variables["NUMASTASH_NOW"] = "2026-05-01T00:00:00Z"
		f.Exec("INSERT INTO t VALUES (1, '2062-01-01 00:00:00')")
		f.expect(f.batch(), 1)
		f.insert(2, "09:00:00")
		f.expect(f.batch(), 2)
		f.insert(3, "10:00:00")
		f.expect(f.batch(), 3)
		f.variables["NUMASTASH_NOW"] = "2063-01-01T00:00:00Z"
		f.expect(f.batch())
	})
}

func TestUnixTimesAreNoTimestamps(t *testing.T) {
	for _, columnType := range []string{"DATETIME", "TEXT", ""} {
		f := newFixture(t, testserver.NewSQL(t, testserver.SQLite))
		f.set("STATEMENT=SELECT * FROM u WHERE at > :sql_last_value")
		f.Exec("CREATE TABLE u (at "+columnType+")", "INSERT INTO u VALUES (NULL), (1761469200), ('2025-10-26 09:00:00')")
		if _, err := f.runBatch(); err == nil || !strings.Contains(err.Error(), "the number 1761469200; track it as numeric") {
			t.Errorf("%q gives %v", columnType, err)
		}
	}
}

func TestSilentServer(t *testing.T) {
	eachDatabase(t, func(f *fixture) {
		f.untrack(map[string]string{
			testserver.PostgreSQL: "SELECT pg_sleep(60)", testserver.MariaDB: "SELECT sleep(60)", testserver.MySQL: "SELECT sleep(60)",
			testserver.SQLite: "SELECT sum(n) FROM " + f.Series(1, 1e10),
		}[f.Product])
		f.set("QUERY_TIMEOUT=100ms", "GIVE_UP_AFTER=50ms")
		if _, err := f.runBatch(); err == nil || !strings.Contains(err.Error(), "nothing for 100ms, the limit of QUERY_TIMEOUT") {
			f.t.Error(err)
		}
	})
}

func TestClocksGoBack(t *testing.T) {
	eachDatabase(t, func(f *fixture) {
		f.set("TIMEZONE=Europe/Berlin")
		f.insert(1, "02:59:00")
		f.expect(f.batch(), 1)
		f.insert(2, "02:00:00")
		f.expect(f.batch(), 2)
	})
}

func TestNulls(t *testing.T) {
	eachDatabase(t, func(f *fixture) {
		f.set("STATEMENT="+byTime+" OR at IS NULL", "PAGE_SIZE=1")
		f.Exec("INSERT INTO t VALUES (1, NULL), (2, NULL)")
		f.expect(f.batch(), 1, 2)
		f.insert(3, "09:00:00")
		f.insert(4, "09:00:05")
		f.Exec("INSERT INTO t VALUES (5, NULL)")
		f.expect(f.batch(), 3, 4, 5)
		f.Exec("UPDATE t SET at = '2025-10-26 10:00:00' WHERE id = 1")
		f.expect(f.batch(), 1)
		f.expect(f.batch())
	})
}

// The rows are stored from the newest down, in ties of 700, and the statement has no ORDER BY.
func (f *fixture) insertBackwards() []int {
	for group := 9; group >= 0; group-- {
		f.insertTies(700*group, 700*group+699, fmt.Sprintf("09:0%d:00", group))
	}
	return series(0, 6999)
}

func TestStopInMidResult(t *testing.T) {
	eachDatabase(t, func(f *fixture) {
		all := f.insertBackwards()
		source := f.start()
		got := f.take(source, 1000)
		f.check(source.Close())
		f.expect(append(got, f.batch()...), all...)
	})
}

func TestCutInMidResult(t *testing.T) {
	eachDatabase(t, func(f *fixture) {
		all := f.insertBackwards()
		if f.Product == testserver.SQLite {
			f.t.Skip("a file cannot be cut off")
		}
		f.DownAfter(40_000)
		source := f.start()
		got := f.take(source, 600)
		for !f.IsDown() {
			time.Sleep(time.Millisecond)
		}
		f.SetDown(false)
		f.expect(append(got, f.take(source, len(all)-600)...), all...)
		f.expectNoMore(source)
	})
}

func TestPagesOfAChangingTable(t *testing.T) {
	eachDatabase(t, func(f *fixture) {
		f.set("PAGE_SIZE=100", "MODE=batch", "OVERLAP=0")
		all := f.insertBackwards()
		source := f.start()
		got := f.take(source, 1400)
		f.Exec("DELETE FROM t WHERE id < 1400") // which would shift an OFFSET
		f.insert(7000, "10:00:00")              // which only a later query can see
		f.expect(append(got, f.ids(source.All())...), append(all, 7000)...)
	})
}

func TestMoreTiesThanACheckpointHolds(t *testing.T) {
	eachDatabase(t, func(f *fixture) {
		const many = mostStoredRows + 1
		f.insertTies(1, many, "09:00:00")
		f.expect(f.batch(), series(1, many)...)
		if stored, err := os.ReadFile(f.checkpoint()); err != nil || len(stored) > 1000 {
			f.t.Fatalf("the checkpoint has %d bytes: %v", len(stored), err)
		}
		f.insert(many+1, "09:00:00.000000")
		f.expect(f.batch(), series(1, many+1)...) // the stated cost

		f.set("OVERLAP=1m")
		f.insert(many+2, "09:00:01")
		source := f.start()
		f.expect(f.take(source, 1), many+2)
		f.insert(0, "09:00:00")
		f.expect(f.take(source, 1), 0)
		f.expectNoMore(source)
	})
}

func (f *fixture) checkpoint() string {
	return filepath.Join(f.state, "default/local/jdbc/checkpoint-0")
}

func TestWithoutTrackingColumn(t *testing.T) {
	eachDatabase(t, func(f *fixture) {
		f.untrack("SELECT id AS " + map[bool]string{true: "ID", false: `"ID"`}[f.SpeaksMySQL()] + " FROM t")
		f.insertTies(1, 2, "09:00:00")
		f.expect(f.batch(), 1, 2)
		f.set("LOWERCASE_COLUMN_NAMES=true", "KEY_COLUMNS=ID")
		f.expect(f.batch(), 1, 2)
		f.insert(3, "08:00:00")
		if got, err := f.runBatch(); !slices.Equal(nodetest.Texts(got), []string{`{"id":3}`}) {
			f.t.Errorf("got %s, %v", nodetest.Texts(got), err)
		}
	})
}

func TestDatesAsTimes(t *testing.T) {
	eachDatabase(t, func(f *fixture) {
		f.Exec("CREATE TABLE days (d DATE)")
		f.Exec("INSERT INTO days VALUES ('2026-03-02')")
		f.untrack("SELECT d FROM days")
		f.set("DATES_AS_TIMES=true", "TIMEZONE=Asia/Seoul")
		if got, err := f.runBatch(); !slices.Equal(nodetest.Texts(got), []string{`{"d":"2026-03-02T00:00:00.000Z"}`}) {
			f.t.Errorf("got %s, %v", nodetest.Texts(got), err)
		}
	})
}

func TestStatementThatFailsInMidResultEnds(t *testing.T) {
	f := newFixture(t, testserver.NewSQL(t, testserver.SQLite))
	f.untrack("SELECT json(iif(n < 3, n, 'x')) FROM " + f.Series(1, 5))
	if got, err := f.runBatch(); len(got) != 2 || err == nil || !strings.Contains(err.Error(), "malformed JSON") {
		t.Errorf("got %d rows, and %v", len(got), err)
	}
}

func TestValues(t *testing.T) {
	const lite, pg, maria, my = testserver.SQLite, testserver.PostgreSQL, testserver.MariaDB, testserver.MySQL
	cases := []struct{ products, columnType, literal, want string }{
		{"", "BIGINT", "-9007199254740993", `-9007199254740993`},
		{"", "BIGINT", "NULL", `null`},
		{"", "TEXT", `'"서울" 😀'`, `"\"서울\" 😀"`},
		{"", "TEXT", `'007'`, `"007"`},
		{"", "DOUBLE PRECISION", "1234567.25", `1234567.25`},
		{"", "DATE", "'2025-03-02'", `"2025-03-02"`},
		{"", "TIME", "'09:30:00'", `"09:30:00"`},
		{"", "DATETIME(6)", "'2025-03-02 09:00:00.123456'", `"2025-03-02T00:00:00.123456Z"`},
		{"", "DATETIME", "'2025-03-02 09:00:00'", `"2025-03-02T00:00:00.000Z"`},
		{pg + maria + my, "DECIMAL(30, 4)", "12345678901234567890123.1", `12345678901234567890123.1000`},
		{pg + maria + my, "FLOAT4", "0.1", `0.1`},
		{pg + maria, "UUID", "'123e4567-e89b-12d3-a456-426614174000'", `"123e4567-e89b-12d3-a456-426614174000"`},
		{pg + lite, "BOOLEAN", "TRUE", `true`},
		{pg + lite, "JSON", "'{\"n\":\n [1.10]}'", `{"n":[1.10]}`},
		{pg + lite, "TIMESTAMPTZ", "'2025-03-02 09:00:00-05:00'", `"2025-03-02T14:00:00.000Z"`},
		{maria + my + lite, "BLOB", "x'ff00'", `"/wA="`},
		{lite, "DATETIME", "'2025-03-02T09:00:00Z'", `"2025-03-02T09:00:00.000Z"`},
		{pg, "BYTEA", `'\xff00'`, `"/wA="`},
		{pg, "NUMERIC", "'NaN'", `"NaN"`},
		{pg, "FLOAT8", "'-Infinity'", `"-Infinity"`},
		{pg, "TIMESTAMPTZ", "'infinity'", `"infinity"`},
		{pg, "INT[]", "'[0:1]={1,2}'", `[1,2]`},
		{pg, "FLOAT8[]", "'{0.5,NaN}'", `[0.5,"NaN"]`},
		{pg, "BOX[]", "'{(1,1),(0,0)}'", `"{(1,1),(0,0)}"`},
		{maria + my, "BIGINT UNSIGNED", "18446744073709551615", `18446744073709551615`},
		{maria + my, "DECIMAL(6, 2) ZEROFILL", "0.5", `0.50`},
		{maria + my, "TIMESTAMP", "FROM_UNIXTIME(86400)", `"1970-01-02T00:00:00.000Z"`},
		{maria, "DATETIME", "'0000-00-00 00:00:00'", `"0000-00-00 00:00:00"`},
		{my, "JSON", `'{"n":1}'`, `{"n":1}`},
		{maria + my, "BIT(10)", "513", `513`},
		{maria, "JSON", `'{"n":1}'`, `"{\"n\":1}"`},
	}
	eachDatabase(t, func(f *fixture) {
		columns, literals, want := "id INTEGER", "1", `{"id":1`
		for i, c := range cases {
			if c.products == "" || strings.Contains(c.products, f.Product) {
				columns, literals, want = fmt.Sprintf("%s, c%d %s", columns, i, c.columnType), literals+", "+c.literal, fmt.Sprintf(`%s,"c%d":%s`, want, i, c.want)
			}
		}
		f.Exec("CREATE TABLE u ("+columns+")", "INSERT INTO u VALUES ("+literals+")")
		f.variables["STATE_URL"] = "none"
		f.set("TIMEZONE=Asia/Seoul", "TRACKING_COLUMN=id", "TRACKING_COLUMN_TYPE=")
		for _, where := range []string{"", " WHERE id > :sql_last_value"} { // MariaDB has a protocol for each
			f.set("STATEMENT=SELECT * FROM u" + where)
			if got, err := f.runBatch(); err != nil || string(got[0].Payload) != want+"}" {
				f.t.Errorf("got  %s, %v\nwant [%s}]", nodetest.Texts(got), err, want)
			}
		}
	})
}

func TestEachCauseIsNamedAtOnce(t *testing.T) {
	eachDatabase(t, func(f *fixture) {
		cases := map[string]string{
			"STATEMENT=SELECT * FROM absent":        "the statement is refused: ",
			"STATEMENT=SELECT * FORM t":             "the statement is refused: ",
			"TRACKING_COLUMN=when":                  "the result has no column when; it has id, at",
			"TRACKING_COLUMN=id":                    "the column id holds no times",
			"KEY_COLUMNS=di":                        "KEY_COLUMNS: the result has no column di",
			"CONNECTION_STRING=" + f.URL + "absent": "the database cannot be opened: ",
		}
		if f.Product != testserver.SQLite {
			wrong, _ := url.Parse(f.URL)
			cases["PASSWORD=hunter2"] = "the credentials are refused: "
			for user := range 12 { // MySQL has several answers to an unknown one
				wrong.User = url.UserPassword(fmt.Sprint("hunter2-", user), "hunter2")
				cases["CONNECTION_STRING="+wrong.String()] = "the credentials are refused: "
			}
			cases["CONNECTION_STRING="+f.URL+"?sslmode=verify-full"] = "do not suit the server: "
		}
		right := f.variables
		right["STATE_URL"] = "none"
		for option, want := range cases {
			f.variables = maps.Clone(right)
			f.set(option)
			_, readErr := f.runBatch()
			for _, err := range []error{readErr, f.start().Connect(f.t.Context())} {
				if text := fmt.Sprint(err); !strings.Contains(text, want) || strings.Contains(text, "hunter2") || strings.Contains(text, "\n") || strings.Contains(text, "gave up") {
					f.t.Errorf("%s gives %v, want %s", option, err, want)
				}
			}
		}
		f.variables = right
		f.check(f.start().Connect(f.t.Context()))
	})
}

func TestWrongSettings(t *testing.T) {
	for option, want := range map[string]string{
		"SHARDS=2":                      "JDBC_SHARDS: one query cannot be split",
		"OVERLAP=5m":                    "JDBC_OVERLAP: \"5m\" is no whole number",
		"INITIAL_VALUE=0; DROP TABLE t": "JDBC_INITIAL_VALUE: ",
		"STATEMENT=SELECT 1 LIMIT 9":    "use JDBC_PAGE_SIZE instead",
		"STATEMENT=SELECT * FROM (SELECT 1 LIMIT 1) x": "use JDBC_PAGE_SIZE instead",
		"STATEMENT=SELECT 'a":                          "does not end",
		"TRACKING_COLUMN=":                             ":sql_last_value needs JDBC_TRACKING_COLUMN",
		"CONNECTION_STRING=":                           "JDBC_CONNECTION_STRING: ",
		"CONNECTION_STRING=sqlite:a?x=y":               "the parameter x is not supported",
		"USER=ann":                                     "SQLite has no users",
	} {
		f := &fixture{variables: map[string]string{}}
		f.set("CONNECTION_STRING=sqlite:a", "STATEMENT="+byTime, "TRACKING_COLUMN=at", option)
		host := node.Host{Catalog: nodetest.Catalog(), Variables: config.NewVariables(f.variables, nil)}
		if _, err := host.NewFeed(Node); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %s", option, err, want)
		}
	}
}

func TestCheckpointIsOfOneStatementAndHoldsNoSecret(t *testing.T) {
	eachDatabase(t, func(f *fixture) {
		f.expect(f.batch())
		address, _ := url.Parse(f.URL)
		stored, err := os.ReadFile(f.checkpoint())
		if password, has := address.User.Password(); err != nil || has && strings.Contains(string(stored), password) {
			f.t.Errorf("the checkpoint is %s, %v", stored, err)
		}
		f.set("STATEMENT=" + byTime + " AND id > 5")
		if _, err := f.runBatch(); err == nil || !strings.Contains(err.Error(), "STATE_RESET") {
			f.t.Errorf("another statement gives %v", err)
		}
	})
}

func TestVersion1CheckpointOpens(t *testing.T) {
	f := newFixture(t, testserver.NewSQL(t, testserver.SQLite))
	stored, err := filepath.Abs("testdata/version-1/checkpoint-0")
	f.check(err)
	t.Chdir(filepath.Dir(strings.TrimPrefix(f.URL, "sqlite:")))
	f.set("CONNECTION_STRING=jdbc:sqlite:test.db", "STATEMENT="+byTime+" OR at IS NULL")
	f.insert(1, "08:00:00")
	f.insert(2, "09:00:00")
	f.Exec("INSERT INTO t SELECT n, NULL FROM " + f.Series(10, 20_010))
	content, err := os.ReadFile(stored)
	f.check(err)
	f.check(os.MkdirAll(filepath.Dir(f.checkpoint()), 0o700))
	f.check(os.WriteFile(f.checkpoint(), content, 0o600))
	f.insert(3, "09:00:00")
	f.expect(f.batch(), 3)
}
