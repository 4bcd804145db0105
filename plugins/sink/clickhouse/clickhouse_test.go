package clickhouse

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

func TestMain(m *testing.M) { testkit.Main(m, Node) }

type options = map[string]string

// database is a new one on the server at TEST_CLICKHOUSE_URL, behind a gate.
type database struct {
	testserver.Gate
	t              *testing.T
	name, endpoint string
	// losesAnswer has the next insert stored, and answered with 502.
	losesAnswer atomic.Bool
}

func newDatabase(t *testing.T) *database {
	address, _ := url.Parse(os.Getenv("TEST_CLICKHOUSE_URL"))
	if address.Host == "" {
		t.Skip("TEST_CLICKHOUSE_URL is not set")
	}
	d, proxy := &database{t: t, name: "test_" + rand.Text()}, testserver.NewProxy(address)
	proxy.ModifyResponse = func(r *http.Response) error {
		if strings.Contains(r.Request.URL.RawQuery, "INSERT") && d.losesAnswer.Swap(false) {
			r.StatusCode = http.StatusBadGateway
		}
		return nil
	}
	d.endpoint = d.Serve(t, proxy)
	d.run("CREATE DATABASE $db")
	t.Cleanup(func() { d.run("DROP DATABASE $db") })
	return d
}

func (d *database) run(statement string) string {
	d.t.Helper()
	response, err := http.Post(os.Getenv("TEST_CLICKHOUSE_URL"), "", strings.NewReader(strings.ReplaceAll(statement, "$db", d.name)))
	testkit.Check(d.t, err)
	defer response.Body.Close() //nolint:errcheck // it was read
	answer, _ := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		d.t.Fatalf("%s: %s", statement, answer)
	}
	return strings.Join(strings.Fields(string(answer)), " ")
}

func (d *database) sink(given options) *node.Writer {
	sink, err := nodetest.NewWriter(d.t, Node, options{"ENDPOINT": d.endpoint, "DATABASE": d.name, "TABLE": "t"}, given)
	testkit.Check(d.t, err)
	return sink
}

func expect(t *testing.T, sink *node.Writer, want, reason string, payloads ...string) {
	t.Helper()
	if got, reasons := nodetest.Answers(t, sink, payloads...); got != want || !strings.Contains(reasons, reason) {
		t.Errorf("%.200q gives %s (%s), want %s (%s)", payloads, got, reasons, want, reason)
	}
}

func TestItConforms(t *testing.T) {
	conformance.Sink(t, func(t *testing.T) conformance.Destination {
		d := newDatabase(t)
		d.run("CREATE TABLE $db.t (message String, CONSTRAINT good CHECK message != 'bad') ENGINE MergeTree ORDER BY ()")
		return conformance.Destination{
			Command: testkit.Command("sink clickhouse", options{"CLICKHOUSE_ENDPOINT": d.endpoint, "CLICKHOUSE_DATABASE": d.name, "CLICKHOUSE_TABLE": "t"}),
			Stored:  func() []string { return strings.Fields(d.run("SELECT message FROM $db.t")) }, Outage: d, Unacceptable: []byte("bad"),
		}
	})
}

// Of each type's values, the server is left to refuse those in theirs.
var types = []struct {
	name, fit, stored, ours, theirs string
}{
	{"UInt8", `255 "7" null`, "255 7 0", `256 -1 "300" "" true 1.5 [1]`, ""},
	{"Int64", `-9223372036854775808`, "-9223372036854775808", `9223372036854775808`, ""},
	{"Int128", `-170141183460469231731687303715884105728`, "-170141183460469231731687303715884105728", `170141183460469231731687303715884105728 "x"`, ""},
	{"UInt256", `1`, "1", `-1`, ""},
	{"LowCardinality(Nullable(String))", `"a" null 1.10 {"b":[true]}`, `a \N 1.10 {"b":[true]}`, "", `"\ud800"`},
	{"Nullable(Float32)", `0.5 "1.5" null`, `0.5 1.5 \N`, `1e39 ""`, ""},
	{"Float64", `1e300`, "1e300", `1e999`, ""},
	{"Decimal(5, 2)", `1.230 "-1.5" 1e2 150e-3 0.000`, "1.23 -1.5 100 0.15 0", `1.239 1e-3 "" "nan"`, `1000`},
	{"Bool", `true`, "true", "", `2 "no"`},
	{"FixedString(2)", `"ab"`, "ab", "", `"abc"`},
	{"Enum8('a,(' = 1)", `"a,("`, "a,(", `257`, `"b"`},
	{"UUID", "", "", "", `"x"`},
	{"IPv4", `"192.0.2.1"`, "192.0.2.1", "", `"300.1.1.1" ""`},
	{"Date", `"2026-03-04"`, "2026-03-04", `"2026-02-30" "2200-01-01" 70000`, ""},
	{"DateTime('UTC')", `"2026-03-04T05:06:07.9+02:00" 1772600767`, "2026-03-04 03:06:07 2026-03-04 05:06:07", `"5" "03/04/2026" "1960-01-01" 1772600767123`, ""},
	{"DateTime64(9, 'UTC')", `"1960-03-04T05:06:07.123456789Z"`, "1960-03-04 05:06:07.123456789", `1772600767123 "2400-01-01"`, `"2280-01-01"`},
	{"Array(Array(UInt8))", `[[1],[]]`, "[[1],[]]", `[[300]] [[null]] [null]`, `1`},
	{"Map(UInt8, Nullable(Int8))", `{"1":null}`, "{1:NULL}", `{"300":1} {"1":300}`, `1`},
	{"Tuple(a UInt8, `b c` Decimal(5, 1))", `{"a":1}`, "(1,0)", `{"a":300} {"z":1} {"b\u0020c":0.25}`, `1`},
	{"Tuple(UInt8, Decimal(5, 1))", `[1,2]`, "(1,2)", `[300,1] [1,0.25]`, `[1]`},
}

func TestChecks(t *testing.T) {
	for _, c := range types {
		for values, isUnfit := range map[string]bool{c.fit + " " + c.theirs: false, c.ours: true} {
			for text := range strings.FieldsSeq(values) {
				v, err := event.NewArena(event.DefaultLimits).Parse(text)
				testkit.Check(t, err)
				if err := nullable(checkOf(c.name))(v); (err != nil) != isUnfit {
					t.Errorf("%s in %s gives %v", text, c.name, err)
				}
			}
		}
	}
}

func TestValuesAreStoredAsTheyAreOrRejected(t *testing.T) {
	d := newDatabase(t)
	for i, c := range types {
		var payloads, want []string
		for _, values := range [][2]string{{c.ours, "rejected"}, {c.fit, "stored"}, {c.theirs, "rejected"}} {
			for text := range strings.FieldsSeq(values[0]) {
				payloads, want = append(payloads, fmt.Sprintf(`{"n":%d,"c":%s}`, len(payloads), text)), append(want, values[1])
			}
		}
		name, reason := fmt.Sprint("t", i), ""
		if c.theirs != "" {
			reason = "DB::Exception"
		}
		d.run("CREATE TABLE $db." + name + " (n UInt8, c " + c.name + ") ENGINE Memory")
		expect(t, d.sink(options{"TABLE": name}), strings.Join(want, " "), reason, payloads...)
		testkit.Equal(t, c.name, d.run("SELECT c FROM $db."+name+" ORDER BY n"), c.stored)
	}
}

func TestColumns(t *testing.T) {
	d := newDatabase(t)
	d.run("CREATE TABLE $db.t (`@timestamp` DateTime('UTC'), a UInt8, raw String EPHEMERAL, size UInt8 DEFAULT length(raw), twice UInt8 MATERIALIZED a * 2) ENGINE Memory")
	sink := d.sink(options{"HTTP_COMPRESSION": "true"})
	testkit.Check(t, sink.Connect(t.Context()))
	expect(t, sink, "stored rejected rejected", `has no column "b"`, `{"a":1,"raw":"abc"}`, `{"a":2,"b":1}`, `{"twice":1}`)
	expect(t, d.sink(options{"UNKNOWN_FIELDS": "skip"}), "stored", "", `{"a":3,"b":1}`)
	expect(t, d.sink(options{"COLUMNS": `{a: "[x][y]"}`}), "stored", "", `{"a":9,"x":{"y":4}}`)
	expect(t, d.sink(options{"COLUMNS": `{b: b}`}), "retry", `COLUMNS names "b"`, `{}`)
	expect(t, d.sink(options{"INSERT_SETTINGS": `{no_such: 1}`}), "retry", "no_such", `{}`)
	d.run("ALTER TABLE $db.t ADD COLUMN b UInt8")
	expect(t, sink, "stored", "", `{"a":5,"b":1}`)
	testkit.Equal(t, "rows", d.run("SELECT toYear(`@timestamp`), a, size FROM $db.t ORDER BY a"), "2026 1 3 2026 3 0 1970 4 0 2026 5 0")
}

func TestATablesNameStaysAName(t *testing.T) {
	d := newDatabase(t)
	d.run("CREATE TABLE $db.t (to String) ENGINE Memory")
	d.run("CREATE TABLE $db.`a\\`b\\\\.c` (to String) ENGINE Memory")
	d.run("CREATE VIEW $db.view AS SELECT * FROM $db.t")
	payloads := []string{`{"to":"t"}`, "{\"to\":\"a`b\\\\.c\"}", `{}`}
	for _, name := range []string{"", "view", "t` (to) VALUES ('x') --", d.name + ".t", "t\\", "t\x00", "t\n", "t&query=1", "{t:String}", "t\xff", strings.Repeat("é", 120), strings.Repeat("t", 100_000)} {
		payloads = append(payloads, `{"to":`+string(event.AppendQuoted(nil, name))+`}`)
	}
	sink := d.sink(options{"TABLE": "%{to}"})
	testkit.Check(t, sink.Connect(t.Context()))
	expect(t, sink, "stored stored"+strings.Repeat(" rejected", len(payloads)-2), "", payloads...)
	testkit.Equal(t, "rows", d.run("SELECT to FROM $db.t"), "t")
	expect(t, d.sink(options{"TABLE": "missing"}), "retry", "UNKNOWN_TABLE", `{}`)
}

func TestARepeatedBatchIsStoredOnce(t *testing.T) {
	d := newDatabase(t)
	d.run("CREATE TABLE $db.t (message String) ENGINE MergeTree ORDER BY () SETTINGS non_replicated_deduplication_window = 100")
	count := func(what, want string) { testkit.Equal(t, what, d.run("SELECT count() FROM $db.t"), want) }
	sink := d.sink(nil)
	d.losesAnswer.Store(true)
	expect(t, sink, "retry", "502", "same")
	expect(t, sink, "stored", "", "same")
	count("rows after a lost answer", "1")
	expect(t, sink, "stored", "", "same")
	expect(t, d.sink(options{"MAX_REQUEST_BYTES": "1"}), "stored stored", "", "same", "same")
	count("rows after events that look the same", "4")
	for _, place := range []string{"a", "a", "b"} {
		batch := nodetest.Messages("same")
		batch[0].ID = event.NewID(place)
		_, err := d.sink(nil).Write(t.Context(), batch)
		testkit.Check(t, err)
	}
	count("rows after restarts", "6")
}

func TestABatchOfTooManyPartitionsIsSplit(t *testing.T) {
	d := newDatabase(t)
	d.run("CREATE TABLE $db.t (message String) ENGINE MergeTree PARTITION BY message ORDER BY ()")
	expect(t, d.sink(options{"INSERT_SETTINGS": "{max_partitions_per_insert_block: 2}"}), "stored stored stored", "", "a", "b", "c")
	testkit.Equal(t, "rows", d.run("SELECT count() FROM $db.t"), "3")
}

func TestAnswers(t *testing.T) {
	for _, c := range []struct {
		status           int
		code, body, want string
	}{
		{200, "", "", "stored"}, {200, "", "Code: 241", "retry"}, {200, "241", "", "retry"}, {500, "252", "Too many parts", "retry"}, {403, "516", "", "retry"},
		{404, "60", "", "retry"}, {400, "", "", "retry"}, {400, "27", "", "rejected"}, {500, "469", "", "rejected"}, {413, "", "", "rejected"},
	} {
		endpoint := new(testserver.Gate).Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if user, _, _ := r.BasicAuth(); user == "ann" && strings.HasPrefix(r.URL.Query().Get("query"), "DESCRIBE") {
				_, _ = io.WriteString(w, `{"name":"message","type":"String"}`)
				return
			}
			w.Header().Set("X-ClickHouse-Exception-Code", c.code)
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		}))
		sink, err := nodetest.NewWriter(t, Node, options{"ENDPOINT": endpoint, "TABLE": "t", "USER": "ann"})
		testkit.Check(t, err)
		expect(t, sink, c.want, c.body, "a")
	}
}

func BenchmarkRow(b *testing.B) {
	var description []byte
	for name, typeName := range (options{
		"time": "DateTime64(3)", "client": "IPv4", "method": "LowCardinality(String)", "path": "String", "status": "UInt16", "bytes": "UInt64",
		"seconds": "Float32", "agent": "String", "user": "Tuple(id UInt64, roles Array(String))", "referrer": "String",
	}) {
		description = fmt.Appendf(description, "{\"name\":%q,\"type\":%q}\n", name, typeName)
	}
	to, err := newTable("t", description, &settings{UnknownFields: "reject"})
	testkit.Check(b, err)
	e, message, line := event.New(event.DefaultLimits), nodetest.Messages(nodetest.Request)[0], []byte(nil)
	for b.Loop() {
		_ = e.Reset(&message)
		line, err = to.appendRow(line[:0], e)
	}
	testkit.Check(b, err)
}
