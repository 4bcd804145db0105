package jdbc_test

import (
	"cmp"
	"crypto/rand"
	"database/sql"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/sink/jdbc"
	source "github.com/numastash/numastash/plugins/source/jdbc"
	"github.com/numastash/numastash/test/testserver"
)

type options = map[string]string

func newWriter(address string, given options) (*node.Writer, error) {
	variables := options{"JDBC_CONNECTION_STRING": address, "JDBC_ON_REJECT": "fallback"}
	for name, value := range given {
		variables["JDBC_"+name] = value
	}
	variables["VAR_site"] = "oslo"
	return (&node.Host{Variables: config.NewVariables(variables, nil)}).NewWriter(jdbc.Node)
}

func open(tb testing.TB, address string, given options) *node.Writer {
	tb.Helper()
	w, err := newWriter(address, given)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = w.Close() })
	return w
}

// offer returns a letter for each answer: s for stored, r for retry and f for fallback.
func offer(tb testing.TB, w *node.Writer, payloads ...string) (answers, reasons string) {
	results, _ := w.Write(tb.Context(), nodetest.Messages(payloads...))
	for _, result := range results {
		answers, reasons = answers+"srf"[result.Status:result.Status+1], reasons+result.Reason+"\n"
	}
	return answers, reasons
}

func write(tb testing.TB, w *node.Writer, want string, payloads ...string) (reasons string) {
	tb.Helper()
	got, reasons := offer(tb, w, payloads...)
	if got != want {
		tb.Errorf("the answers are %s, want %s:\n%.2000s", got, want, reasons)
	}
	return reasons
}

func holds(t *testing.T, db *testserver.SQL, query string, want ...string) {
	t.Helper()
	rows, err := nodetest.StartSource(t, source.Node, options{"JDBC_CONNECTION_STRING": db.URL, "JDBC_MODE": "batch", "JDBC_STATEMENT": query}).All()
	if got := strings.Join(nodetest.Payloads(rows), "\n"); err != nil || got != strings.Join(want, "\n") {
		t.Errorf("%s gives (%v):\n%.2000s\nwant:\n%s", query, err, got, strings.Join(want, "\n"))
	}
}

func TestValuesArriveExactly(t *testing.T) {
	testserver.EachSQL(t, func(t *testing.T, db *testserver.SQL) {
		types := map[string][]any{
			testserver.SQLite: {"TEXT", "BLOB", "DATETIME"}, testserver.PostgreSQL: {"NUMERIC", "BYTEA", "TIMESTAMPTZ"},
			testserver.MariaDB: {"DECIMAL(40, 20)", "BLOB", "TIMESTAMP(6) NULL"}, testserver.MySQL: {"DECIMAL(40, 20)", "BLOB", "TIMESTAMP(6) NULL"},
		}[db.Product]
		db.Exec(fmt.Sprintf("CREATE TABLE t (id BIGINT, amount %s, data %s, instant %s, at DATETIME(6), day DATE, doc JSON, ok BOOLEAN, ratio DOUBLE PRECISION, note TEXT)", types...))
		const amount, doc, note = "12345678901234567890.12345678901234567891", `{"n":9007199254740993,"l":[1.10]}`, `"'); DROP TABLE t; -- \\ ? $1 :id 😀"`
		write(t, open(t, db.URL, options{"TABLE": "t"}), "ss",
			`{"ID":9007199254740993,"amount":`+amount+`,"data":"AP8=","instant":"2026-03-02T09:00:00.123456+02:00","at":"2026-03-02T09:00:00.5+02:00",`+
				`"day":"2026-03-02","doc":`+doc+`,"ok":true,"ratio":0.1,"note":`+note+`}`, `{"id":5.0,"data":null,"ok":false,"note":1.10}`)
		quote := func(text, on string) string {
			return map[bool]string{true: fmt.Sprintf("%q", text), false: text}[db.Product == on]
		}
		yes, no := "true", "false"
		if db.SpeaksMySQL() {
			yes, no = "1", "0"
		}
		stored := quote(doc, testserver.MariaDB)
		if db.Product == testserver.MySQL { // whose JSON sorts keys, and holds fractions as floats
			stored = `{"l":[1.1],"n":9007199254740993}`
		}
		holds(t, db, "SELECT * FROM t ORDER BY id",
			`{"id":5,"amount":null,"data":null,"instant":null,"at":null,"day":null,"doc":null,"ok":`+no+`,"ratio":null,"note":"1.10"}`,
			`{"id":9007199254740993,"amount":`+quote(amount, testserver.SQLite)+`,"data":"AP8=","instant":"2026-03-02T07:00:00.123456Z","at":"2026-03-02T07:00:00.500Z",`+
				`"day":"2026-03-02","doc":`+stored+`,"ok":`+yes+`,"ratio":0.1,"note":`+note+`}`)
	})
}

func TestArrays(t *testing.T) {
	db := testserver.NewSQL(t, testserver.PostgreSQL)
	db.Exec("CREATE TYPE mood AS ENUM ('sad', 'ok')")
	for i, c := range []struct{ columnType, in, want string }{
		{"text[]", `["x","y"]`, ""},
		{"text[]", `["","NULL",null," a,b ","{\"\\}","서울"]`, ""},
		{"text[]", `[]`, ""},
		{"varchar(20)[]", `[1,{"a":true}]`, `["1","{\"a\":true}"]`},
		{"text[]", `"{x,y}"`, `["x","y"]`},
		{"bigint[]", `[[9007199254740993,2],[null,-4]]`, ""},
		{"numeric[]", `[1.10,12345678901234567890.1]`, ""},
		{"boolean[]", `[true,false]`, ""},
		{"timestamptz[]", `["2026-03-02T09:00:00.5+02:00"]`, `["2026-03-02T07:00:00.500Z"]`},
		{"timestamp[]", `["2026-03-02T09:00:00.000Z"]`, ""},
		{"date[]", `["2026-03-02"]`, ""},
		{"jsonb[]", `[{"a":[1]},2]`, ""},
		{"uuid[]", `["123e4567-e89b-12d3-a456-426614174000"]`, ""},
		{"mood[]", `["ok","sad"]`, ""},
		{"mood", `"ok"`, ""},
		{"jsonb", `["x",[1]]`, ""},
		{"text", `["x"]`, `"[\"x\"]"`},
	} {
		table, row := fmt.Sprint("t", i), `{"v":`+cmp.Or(c.want, c.in)+`}`
		db.Exec("CREATE TABLE " + table + " (v " + c.columnType + ")")
		write(t, open(t, db.URL, options{"TABLE": table}), "s", `{"v":`+c.in+`}`)
		write(t, open(t, db.URL, options{"STATEMENT": "INSERT INTO " + table + " VALUES (:v)"}), "s", `{"v":`+c.in+`}`)
		holds(t, db, "SELECT v FROM "+table, row, row)
	}
	db.Exec("CREATE TABLE t (n integer[], data bytea[])")
	write(t, open(t, db.URL, options{"TABLE": "t"}), "sffff", `{"n":[5.0],"data":["AP8="]}`, `{"n":[5.5]}`, `{"n":[[1],2]}`, `{"n":5}`, `{"data":["?"]}`)
	holds(t, db, "SELECT * FROM t", `{"n":[5],"data":["AP8="]}`)
}

func TestSQLiteLosesNoDigitsOfADecimal(t *testing.T) {
	db := testserver.NewSQL(t, testserver.SQLite)
	db.Exec("CREATE TABLE t (exact DECIMAL(30, 2), near REAL)")
	write(t, open(t, db.URL, options{"TABLE": "t"}), "ssffs", `{"exact":19.95}`, `{"exact":null}`, `{"exact":12345678901234567890.12}`, `{"exact":"12345678901234567890.12"}`, `{"near":12345678901234567890.12}`)
}

func TestTimezone(t *testing.T) {
	testserver.EachSQL(t, func(t *testing.T, db *testserver.SQL) {
		db.Exec("CREATE TABLE t (at DATETIME, day DATE)")
		write(t, open(t, db.URL, options{"TABLE": "t", "TIMEZONE": "Europe/Berlin", "COLUMNS": "{at: x, day: x}"}), "ssff",
			`{"x":"2025-03-01T23:30:00Z"}`, `{"x":"2025-03-30 02:30:00"}`, `{"x":"03/04/2025"}`, `unparsed`)
		holds(t, db, "SELECT * FROM t ORDER BY at", `{"at":"2025-03-02T00:30:00.000Z","day":"2025-03-02"}`, `{"at":"2025-03-30T02:30:00.000Z","day":"2025-03-30"}`)
	})
}

func TestUpserts(t *testing.T) {
	testserver.EachSQL(t, func(t *testing.T, db *testserver.SQL) {
		db.Exec("CREATE TABLE t (a INTEGER, b VARCHAR(9), n INTEGER DEFAULT 7, mail VARCHAR(9) UNIQUE, PRIMARY KEY (a, b))")
		write(t, open(t, db.URL, options{"TABLE": "t", "KEYS": "[b, a]"}), "ssssssfff",
			`{"a":1,"b":"x","n":1,"mail":"m"}`, `{"a":1,"b":"x","n":2,"mail":"m"}`, `{"a":1,"b":"x"}`, `{"a":2,"b":"x"}`,
			`{"a":3,"b":"x","n":3}`, `{"a":3,"b":"x","n":null}`, `{"a":4,"n":1}`, `{"a":4,"b":null}`, `{"a":5,"b":"x","n":5,"mail":"m"}`)
		holds(t, db, "SELECT a, n, mail FROM t ORDER BY a", `{"a":1,"n":2,"mail":"m"}`, `{"a":2,"n":7,"mail":null}`, `{"a":3,"n":null,"mail":null}`)
		write(t, open(t, db.URL, options{"TABLE": "t", "KEYS": "n"}), "r", `{"a":9,"b":"x","n":2}`)
	})
}

func TestOnlyTheRowAtFaultIsRejected(t *testing.T) {
	testserver.EachSQL(t, func(t *testing.T, db *testserver.SQL) {
		db.Exec("CREATE TABLE t (id INTEGER PRIMARY KEY, n INTEGER NOT NULL CHECK (n >= 0), s VARCHAR(3) CHECK (length(s) < 4))")
		bad := []string{
			`{"id":0,"n":1}`, `{"id":-1,"n":-1}`, `{"id":-1,"n":null}`, `{"id":-1}`, `{"id":-1,"n":"x"}`, `{"id":-1,"n":1.5}`, `{"id":-1,"n":1e30}`,
			`{"id":-1,"n":1,"s":"four"}`, `{"id":-1,"n":1,"x) --":1}`, `{"id":-1,"n":1,"N":2}`, `{}`, `text`, `{"id":-1,"n":1,"s":"` + strings.Repeat("x", 17<<20) + `"}`,
		}
		var batch []string
		for i := range 1500 { // more than a statement holds
			batch = append(batch, fmt.Sprintf(`{"id":%d,"n":1}`, i))
		}
		for i, payload := range bad {
			batch = append(batch, payload, fmt.Sprintf(`{"id":%d,"n":1}`, 1500+i))
		}
		write(t, open(t, db.URL, options{"TABLE": "t"}), strings.Repeat("s", 1500)+strings.Repeat("fs", len(bad)), batch...)
		holds(t, db, "SELECT count(*) AS c, min(id) AS least FROM t", fmt.Sprintf(`{"c":%d,"least":0}`, 1500+len(bad)))
	})
}

func TestAValueForAGeneratedColumn(t *testing.T) {
	testserver.EachSQL(t, func(t *testing.T, db *testserver.SQL) {
		db.Exec("CREATE TABLE t (id INTEGER, twice INTEGER GENERATED ALWAYS AS (2 * id) STORED)")
		w := open(t, db.URL, options{"TABLE": "t"})
		write(t, w, "f", `{"id":1,"twice":5}`)
		write(t, w, "sfs", `{"id":1}`, `{"id":2,"twice":5}`, `{"id":3}`)
		write(t, open(t, db.URL, options{"TABLE": "t", "COLUMNS": "[id, twice]"}), "rr", `{"id":4,"twice":5}`, `{"id":5,"twice":5}`)
	})
}

func TestAValueThatAnIndexCannotHold(t *testing.T) {
	db := testserver.NewSQL(t, testserver.MySQL)
	db.Exec("CREATE TABLE t (s TEXT, doc JSON, INDEX ((CAST(s AS CHAR(2)))), INDEX ((CAST(doc AS UNSIGNED ARRAY))))")
	for _, payload := range []string{`{"s":"long"}`, `{"doc":["x"]}`, `{"doc":[-1]}`} {
		write(t, open(t, db.URL, options{"TABLE": "t"}), "f", payload)
	}
}

// failBelow has a trigger answer the lower ids with an error that no list holds.
func failBelow(db *testserver.SQL, id int) {
	switch db.Product {
	case testserver.SQLite:
		db.Exec("DROP TRIGGER IF EXISTS odd", fmt.Sprintf("CREATE TRIGGER odd BEFORE INSERT ON t WHEN NEW.id < %d BEGIN SELECT 'a' LIKE 'a' ESCAPE 'xx' || NEW.id; END", id))
	case testserver.PostgreSQL:
		db.Exec(fmt.Sprintf("CREATE OR REPLACE FUNCTION odd() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN IF NEW.id < %d THEN RAISE SQLSTATE 'U0001'; END IF; RETURN NEW; END$$", id),
			"CREATE OR REPLACE TRIGGER odd BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION odd()")
	default:
		db.Exec("DROP TRIGGER IF EXISTS odd", fmt.Sprintf("CREATE TRIGGER odd BEFORE INSERT ON t FOR EACH ROW IF NEW.id < %d THEN SIGNAL SQLSTATE 'U0001'; END IF", id))
	}
}

func TestAnUnlistedErrorOfOneRowIsARejection(t *testing.T) {
	testserver.EachSQL(t, func(t *testing.T, db *testserver.SQL) {
		db.Exec("CREATE TABLE t (id INTEGER PRIMARY KEY)")
		failBelow(db, 0)
		w := open(t, db.URL, options{"TABLE": "t"})
		write(t, w, "rr", `{"id":-1}`, `{"id":-2}`) // nothing shows yet that the table works
		write(t, w, "ffsfsf", `{"id":-1}`, `{"id":-2}`, `{"id":1}`, `{"id":-3}`, `{"id":2}`, `{"id":-4}`)
		write(t, w, "f", `{"id":-5}`)
		failBelow(db, 100)
		write(t, w, "rr", `{"id":3}`, `{"id":4}`)
		holds(t, db, "SELECT id FROM t ORDER BY id", `{"id":1}`, `{"id":2}`)
	})
}

func TestWhatOnlyACommitRefuses(t *testing.T) {
	db := testserver.NewSQL(t, testserver.PostgreSQL)
	db.Exec("CREATE TABLE t (id INTEGER UNIQUE DEFERRABLE INITIALLY DEFERRED, s TEXT)")
	write(t, open(t, db.URL, options{"TABLE": "public.t"}), "sfsf", `{"id":1}`, `{"id":1}`, `{"id":2}`, `{"s":"\u0000"}`)
}

func TestNamesFromEventsStayText(t *testing.T) {
	testserver.EachSQL(t, func(t *testing.T, db *testserver.SQL) {
		const odd = "a.b\"`'; -- ? %s"
		quoted := `"` + strings.ReplaceAll(odd, `"`, `""`) + `"`
		if db.SpeaksMySQL() {
			quoted = "`" + strings.ReplaceAll(odd, "`", "``") + "`"
		}
		db.Exec("CREATE TABLE "+quoted+" ("+quoted+" INTEGER PRIMARY KEY, t TEXT)", "CREATE TABLE oslo (t TEXT)")
		write(t, open(t, db.URL, options{"TABLE": "%{t}"}), "ssffffffff", fmt.Sprintf(`{"t":%q,%[1]q:1}`, odd), `{"t":"oslo"}`, `{"t":"oslo; DROP TABLE oslo"}`,
			`{"t":"public.oslo"}`, `{"t":""}`, `{"t":"a\u0000"}`, `{"t":"x "}`, `{"t":"😀"}`, `{"t":"`+strings.Repeat("x", 300)+`"}`, `{}`)
		write(t, open(t, db.URL, options{"TABLE": "#{site}"}), "s", `{"t":"x"}`)
		write(t, open(t, db.URL, options{"TABLE": "#{unknown}"}), "f", `{"t":"x"}`)
		holds(t, db, "SELECT (SELECT count(*) FROM oslo) + count(*) AS c FROM "+quoted, `{"c":3}`)
	})
}

func TestStatement(t *testing.T) {
	testserver.EachSQL(t, func(t *testing.T, db *testserver.SQL) {
		db.Exec("CREATE TABLE t (id BIGINT PRIMARY KEY, site TEXT, at DATETIME, note TEXT)")
		w := open(t, db.URL, options{
			"STATEMENT": "INSERT INTO t VALUES (:id, #{site}, :at, :note); -- :no", "PARAMETERS": `{at: "@timestamp"}`, "TYPES": "{at: timestamp}", "OPTIONAL": "note",
		})
		write(t, w, "sffs", `{"id":9007199254740993,"note":{"a":1}}`, `{"id":9007199254740993}`, `{"note":"x"}`, `{"id":1,"@timestamp":"2026-01-01T02:00:00+02:00"}`)
		holds(t, db, "SELECT * FROM t ORDER BY id",
			`{"id":1,"site":"oslo","at":"2026-01-01T00:00:00.000Z","note":null}`, `{"id":9007199254740993,"site":"oslo","at":"2026-03-04T05:06:07.000Z","note":"{\"a\":1}"}`)
	})
}

func TestWrongSettingsAreNoEventsFault(t *testing.T) {
	testserver.EachSQL(t, func(t *testing.T, db *testserver.SQL) {
		db.Exec("CREATE TABLE t (id INTEGER)")
		for _, wrong := range []options{
			{"TABLE": "absent"}, {"TABLE": "t", "COLUMNS": "{absent: id}"}, {"TABLE": "t", "KEYS": "absent"},
			{"STATEMENT": "INSERT INTO absent VALUES (:id)"}, {"STATEMENT": "INSERT INTO t VALUES (:id, 2)"}, {"STATEMENT": "INSRT :id"},
		} {
			w := open(t, db.URL, wrong)
			if write(t, w, "r", `{"id":1}`); wrong["TABLE"] != "" && w.Connect(t.Context()) == nil {
				t.Errorf("%v connects", wrong)
			}
		}
	})
}

func TestAMissingPermissionIsWaitedFor(t *testing.T) {
	testserver.EachSQL(t, func(t *testing.T, db *testserver.SQL) {
		if db.Exec("CREATE TABLE t (name TEXT)"); db.Product == testserver.SQLite {
			write(t, open(t, db.URL+"?mode=ro", options{"TABLE": "t"}), "r", `{"name":"t"}`)
			return
		}
		user := "user_" + strings.ToLower(rand.Text()[:8])
		if address, _ := url.Parse(db.URL); db.SpeaksMySQL() {
			db.Exec("CREATE USER "+user+" IDENTIFIED BY 'a-password'", "CREATE TABLE other (id INTEGER)", "GRANT INSERT ON "+address.Path[1:]+".other TO "+user)
		} else {
			db.Exec("CREATE USER " + user + " PASSWORD 'a-password'")
		}
		w := open(t, db.URL, options{"TABLE": "%{name}", "USER": user, "PASSWORD": "a-password"})
		write(t, w, "r", `{"name":"t"}`)
		db.Exec("GRANT INSERT ON t TO " + user)
		write(t, w, "s", `{"name":"t"}`)
		db.Exec("DROP TABLE t", "DROP USER "+user)
	})
}

func TestADeadlockIsTriedAgain(t *testing.T) {
	testserver.EachSQL(t, func(t *testing.T, db *testserver.SQL) {
		if db.Product == testserver.SQLite {
			t.Skip("it has one lock")
		}
		db.Exec("CREATE TABLE t (id INTEGER PRIMARY KEY, n INTEGER)", "INSERT INTO t SELECT n, 0 FROM "+db.Series(1, 50))
		rival, err := db.DB.Begin()
		must := func(_ sql.Result, err error) {
			if t.Helper(); err != nil {
				t.Fatal(err)
			}
		}
		must(nil, err)
		waiting := "SELECT count(*) FROM information_schema.processlist WHERE db = database() AND info LIKE 'UPDATE t%' AND time_ms > 100"
		if db.Product == testserver.MySQL {
			waiting = "SELECT count(*) FROM performance_schema.data_locks WHERE object_schema = database() AND lock_status = 'WAITING'"
		}
		if db.Product == testserver.PostgreSQL {
			must(rival.Exec("SET deadlock_timeout = '1min'"))
			waiting = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
		}
		must(rival.Exec("UPDATE t SET n = 10 WHERE id > 1")) // the larger transaction wins
		w, done := open(t, db.URL, options{"STATEMENT": "UPDATE t SET n = n + 1 WHERE id = :id"}), make(chan string)
		go func() { done <- write(t, w, "rr", `{"id":1}`, `{"id":2}`) }()
		for count := 0; count == 0; time.Sleep(10 * time.Millisecond) {
			must(nil, db.DB.QueryRow(waiting).Scan(&count))
		}
		must(rival.Exec("UPDATE t SET n = 10 WHERE id = 1"))
		if reasons := <-done; !strings.Contains(strings.ToLower(reasons), "deadlock") {
			t.Errorf("the reasons are %s", reasons)
		}
		must(nil, rival.Commit())
		write(t, w, "ss", `{"id":1}`, `{"id":2}`)
		holds(t, db, "SELECT n FROM t WHERE id < 3", `{"n":11}`, `{"n":11}`)
	})
}

// The connection is cut ever later, and so at last between a commit and its answer.
func TestACutAnywhereRejectsNothing(t *testing.T) {
	testserver.EachSQL(t, func(t *testing.T, db *testserver.SQL) {
		if db.Product == testserver.SQLite {
			t.Skip("it has no connection")
		}
		db.Exec("CREATE TABLE t (id INTEGER PRIMARY KEY)")
		w := open(t, db.URL, options{"STATEMENT": "INSERT INTO t VALUES (:id)"})
		write(t, w, "s", `{"id":-1}`)
		for bytes, answer := 1, ""; answer != "s"; bytes += 7 {
			row := fmt.Sprintf(`{"id":%d}`, bytes)
			db.DownAfter(bytes)
			answer, _ = offer(t, w, row)
			if db.SetDown(false); answer != "s" {
				write(t, w, "s", row)
			}
			holds(t, db, fmt.Sprintf("SELECT id FROM t WHERE id = %d", bytes), row)
		}
	})
}

func TestRefusedSettings(t *testing.T) {
	for want, wrong := range map[string]options{
		"JDBC_TABLE: set either this or JDBC_STATEMENT": {},
		"JDBC_KEYS: it needs JDBC_TABLE":                {"STATEMENT": "x", "KEYS": "a"},
		"JDBC_KEYS: b is not among the columns":         {"TABLE": "t", "COLUMNS": "[a]", "KEYS": "b"},
		"a is named twice":                              {"TABLE": "t", "COLUMNS": "[a, a]"},
		"not of the form table or schema.table":         {"TABLE": "a..b"},
	} {
		if _, err := newWriter("sqlite:x", wrong); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gives %v", wrong, err)
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	for _, product := range testserver.SQLProducts {
		for name, given := range map[string]options{
			"insert": {"TABLE": "t"}, "upsert": {"TABLE": "t", "KEYS": "id"},
			"statement": {"STATEMENT": "INSERT INTO t VALUES (:id, :at, :total, :note)", "TYPES": "{at: timestamp}"},
		} {
			b.Run(product+"/"+name, func(b *testing.B) {
				db := testserver.NewSQL(b, product)
				db.Exec("CREATE TABLE t (id BIGINT PRIMARY KEY, at DATETIME, total DECIMAL(12, 2), note TEXT)")
				w, batch, rows := open(b, db.URL, given), make([]string, 500), 0
				for b.Loop() {
					for i := range batch {
						batch[i], rows = fmt.Sprintf(`{"id":%d,"at":"2026-03-02T09:00:00Z","total":19.95,"note":"a short note"}`, rows), rows+1
					}
					write(b, w, strings.Repeat("s", len(batch)), batch...)
				}
				b.ReportMetric(float64(rows)/b.Elapsed().Seconds(), "rows/s")
			})
		}
	}
}
