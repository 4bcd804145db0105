package parquet_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/reduce/parquet"
)

func TestCases(t *testing.T) {
	nodetest.RunReducer(t, "testdata/cases.yaml", parquet.Node)
}

// read gives the files' rows as an independent reader sees them.
func read(t *testing.T, files []string) string {
	if _, err := exec.LookPath("duckdb"); err != nil {
		t.Skip("duckdb is not installed")
	}
	dir := t.TempDir()
	for i, file := range files {
		if err := os.WriteFile(fmt.Sprintf("%s/%04d.parquet", dir, i), []byte(file), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	rows, err := exec.Command("duckdb", "-list", "-noheader", "-c", "SET TimeZone = 'UTC'; FROM '"+dir+"/*.parquet'").CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, rows)
	}
	return string(rows)
}

func TestTimes(t *testing.T) {
	const want = "tea|2026-03-01|17:05:00.25+00|2026-03-01 08:05:00+00\n"
	for payload, variables := range map[string]map[string]string{
		`{"item":"tea","d":1772323200000,"t":61500250,"at":1772352300000}`:                  {},
		`[{"item":"tea","d":"2026-03-01","t":"17:05:00.25","at":"2026-03-01T09:05:00+01"}]`: {},
		`<s:sale xmlns:s="urn:s"><s:item>tea</s:item><d>1 Mar 2026</d><t>5.05.00.250 pm</t><at>01/03/2026 17:05</at></s:sale>`: {
			"PARQUET_FORMAT": "xml", "PARQUET_DATE_FORMAT": "d MMM yyyy", "PARQUET_TIME_FORMAT": "h.mm.ss.SSS a",
			"PARQUET_TIMESTAMP_FORMAT": "dd/MM/yyyy HH:mm", "PARQUET_TIMEZONE": "Asia/Seoul",
		},
	} {
		variables["PARQUET_SCHEMA"] = "{item: string, d: date, t: time, at: timestamp}"
		if got := read(t, nodetest.Payloads(nodetest.Reduce(t, nodetest.Reduction(t, parquet.Node, variables), payload))); got != want {
			t.Errorf("%s gives %q, want %q", payload, got, want)
		}
	}
}

func TestRoundingAndNullValues(t *testing.T) {
	variables := map[string]string{"PARQUET_SCHEMA": "{p: decimal(4,2), at: timestamp, d: date}", "PARQUET_ROUND": "true", "PARQUET_NULL_VALUES": "N/A"}
	results := nodetest.Reduce(t, nodetest.Reduction(t, parquet.Node, variables), `{"p":0.125,"at":"2026-03-01T08:05:00.1234567Z","d":"N/A"}`)
	if got := read(t, nodetest.Payloads(results)); got != "0.13|2026-03-01 08:05:00.123456+00|NULL\n" {
		t.Errorf("got %q", got)
	}
}

func TestFilesEndBeforeTheirSize(t *testing.T) {
	var payloads []string
	var want strings.Builder
	for n := range 500 {
		payloads = append(payloads, fmt.Sprintf(`{"n":%d}`, n))
		fmt.Fprintln(&want, n)
	}
	reduction := nodetest.Reduction(t, parquet.Node, map[string]string{"PARQUET_SCHEMA": "{n: long}", "PARQUET_SIZE": "1000", "PARQUET_COMPRESSION": "none"})
	files := nodetest.Payloads(nodetest.Reduce(t, reduction, payloads...))
	for _, file := range files {
		if len(file) > 1000 {
			t.Errorf("a file has %d bytes", len(file))
		}
	}
	if got := read(t, files); got != want.String() {
		t.Errorf("the files hold %.100q", got)
	}
}
