package parquet_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	parquetgo "github.com/parquet-go/parquet-go"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/parquet"
)

func fileOf(t testing.TB, schemaText, compression string, payloads ...string) ([]byte, error) {
	t.Helper()
	return fittedFileOf(t, &parquet.Fit{}, schemaText, compression, payloads...)
}

func fittedFileOf(t testing.TB, fit *parquet.Fit, schemaText, compression string, payloads ...string) ([]byte, error) {
	t.Helper()
	var schema parquet.Schema
	if err := schema.Decode(schemaText); err != nil {
		t.Fatal(err)
	}
	file, content, e := parquet.File{Compression: compression}, &bytes.Buffer{}, event.New(event.DefaultLimits)
	for _, column := range schema.Map {
		file.Columns = append(file.Columns, parquet.Column{Name: column.Key.String(), Type: column.Value})
	}
	var rows []byte
	for _, payload := range payloads {
		_ = e.Reset(&event.Message{Payload: []byte(payload), EventTime: time.Unix(1, 2003)})
		var err error
		if rows, err = schema.AppendRow(rows, e, fit); err != nil {
			return nil, err
		}
	}
	writer, err := file.NewWriter(content)
	if err == nil {
		_, err = writer.Write(rows)
		err = errors.Join(err, writer.Close())
	}
	if err != nil {
		t.Fatal(err)
	}
	return content.Bytes(), nil
}

func TestRoundingAndNullValues(t *testing.T) {
	fit := &parquet.Fit{Rounds: true}
	fit.NullValues = []string{"N/A", "-"}
	for _, c := range [][3]string{
		{"timestamp", `"1970-01-01T00:00:00.0000019Z"`, "1"}, {"time", `"23:59:59.9999999"`, "86399999999"},
		{"decimal(4,2)", `0.125`, "13"}, {"decimal(4,2)", `-0.125`, "-13"}, {"decimal(4,2)", `-0.001`, "0"}, {"long", `1.4`, "1"},
		{"float", `0.50000000001`, "0.5"},
		{"long", `"n/a"`, "<null>"}, {"date", `" - "`, "<null>"}, {"string", `"N/A"`, "N/A"},
	} {
		content, err := fittedFileOf(t, fit, "{v: "+c[0]+"}", "none", `{"v":`+c[1]+`}`)
		if err != nil {
			t.Fatal(err)
		}
		rows := make([]parquetgo.Row, 2)
		if n, _ := parquetgo.NewReader(bytes.NewReader(content)).ReadRows(rows); n != 1 || fmt.Sprint(rows[0][0]) != c[2] {
			t.Errorf("%s as %s gives %v, want %s", c[1], c[0], rows[:n], c[2])
		}
	}
	if _, err := fittedFileOf(t, fit, "{v: decimal(4,2)}", "none", `{"v":99.999}`); err == nil {
		t.Error("a number was rounded out of its column's range")
	}
}

func TestValues(t *testing.T) {
	for _, c := range []struct{ kind, in, want string }{
		{"string", `"é"`, "é"}, {"string", `""`, ""}, {"string", `1.10`, "1.10"}, {"string", `null`, "<null>"}, {"string", `{}`, "!needs the type json"},
		{"string", "\"\xff\"", `\xFF`}, {"json", `{"a": [1.10]}`, `{"a":[1.10]}`}, {"json", `"a"`, `"a"`},
		{"long", `9007199254740993`, "9007199254740993"}, {"long", `" -007 "`, "-7"}, {"long", `1.0`, "1"}, {"long", `1.5e3`, "1500"},
		{"long", `1.5`, "!would be rounded"}, {"long", `9223372036854775808`, "!out of range"}, {"long", `""`, "<null>"}, {"long", `"N/A"`, "!not a number"}, {"double", `"1 234,50"`, "1234.5"},
		{"long", `"0x10"`, "!not a number"}, {"long", `true`, "!not a number"}, {"long", `1e999999999`, "!"}, {"long", `1e-999999`, "!"},
		{"integer", `-2147483648`, "-2147483648"}, {"integer", `2147483648`, "!out of range"},
		{"double", `0.5`, "0.5"}, {"double", `"0.10"`, "0.1"}, {"double", `0.10000000000000001`, "0.1"}, {"double", `-0.0`, "-0"},
		{"double", `9007199254740993`, "!would lose digits"}, {"double", `1e999`, "!out of range"}, {"double", `1e-999`, "!out of range"}, {"double", `"NaN"`, "!not a number"},
		{"float", `0.1`, "0.1"}, {"float", `16777217`, "!would lose digits"}, {"float", `1e39`, "!out of range"},
		{"boolean", `false`, "false"}, {"boolean", `"TRUE"`, "true"}, {"boolean", `1`, "!neither"},
		{"decimal(4,2)", `-99.990`, "-9999"}, {"decimal(4,2)", `100`, "!out of range"}, {"decimal(4,2)", `0.001`, "!would be rounded"},
		{"timestamp", `"1970-01-01T01:00:00.000001+01:00"`, "1"}, {"timestamp", `"1970-01-01T00:00:00.0000001Z"`, "!timestamp(9)"},
		{"timestamp", `20260101`, "!ISO 8601"}, {"timestamp(9)", `"1970-01-01T00:00:00.0000001Z"`, "100"}, {"timestamp(9)", `"2300-01-01"`, "!2262"},
		{"date", `"1969-12-31"`, "-1"}, {"date", `"1970-01-02T00:00:00Z"`, "1"}, {"date", `"1970-01-02T10:00:00Z"`, "!time of day"},
	} {
		content, err := fileOf(t, "{v: "+c.kind+"}", "none", `{"v":`+c.in+`}`)
		if reason, isRefused := strings.CutPrefix(c.want, "!"); isRefused || err != nil {
			if !isRefused || err == nil || !strings.Contains(err.Error(), reason) {
				t.Errorf("%s as %s gives %v, want %s", c.in, c.kind, err, c.want)
			}
			continue
		}
		rows := make([]parquetgo.Row, 2)
		if n, _ := parquetgo.NewReader(bytes.NewReader(content)).ReadRows(rows); n != 1 || fmt.Sprint(rows[0][0]) != c.want {
			t.Errorf("%s as %s gives %v, want %s", c.in, c.kind, rows[:n], c.want)
		}
	}
}

func TestDuckDBReadsTheTypes(t *testing.T) {
	if _, err := exec.LookPath("duckdb"); err != nil {
		t.Skip("duckdb is not on PATH")
	}
	const (
		schema = `{z: string, i: integer, l: long, f: float, d: double, b: boolean, "@timestamp": timestamp, day: date,
			small: decimal(5,2), mid: DECIMAL(18, 3), big: decimal(38,10), j: json}`
		full = `{"z":"é","i":-5,"l":9007199254740993,"f":0.1,"d":0.30000000000000004,"b":true,"@timestamp":"2026-03-01T10:00:00.123456+01:00",
			"day":"2026-03-01","small":-1.5,"mid":"123456789012345.678","big":-1234567890123456789012345678.0123456789,"j":{"a":[1]}}`
		want = `z|VARCHAR i|INTEGER l|BIGINT f|FLOAT d|DOUBLE b|BOOLEAN @timestamp|TIMESTAMP WITH TIME ZONE day|DATE ` +
			`small|DECIMAL(5,2) mid|DECIMAL(18,3) big|DECIMAL(38,10) j|JSON ` +
			`é|-5|9007199254740993|0.1|0.30000000000000004|true|2026-03-01 09:00:00.123456+00|2026-03-01|-1.50|123456789012345.678|` +
			`-1234567890123456789012345678.0123456789|{"a":[1]} ~|~|~|~|~|~|1970-01-01 00:00:01.000002+00|~|~|~|~|~ `
	)
	for _, compression := range []string{"snappy", "gzip", "zstd", "lz4_raw", "brotli", "uncompressed"} {
		dir := t.TempDir()
		content, err := fileOf(t, schema, compression, full, `{"z":null}`)
		if err = errors.Join(err, os.WriteFile(filepath.Join(dir, "f.parquet"), content, 0o600)); err != nil {
			t.Fatal(err)
		}
		duckdb := exec.Command("duckdb", "-list", "-noheader", "-nullvalue", "~", "-c",
			"set autoinstall_known_extensions = false; select column_name, column_type from (describe from 'f.parquet'); from 'f.parquet'")
		duckdb.Dir, duckdb.Env = dir, []string{"TZ=UTC", "HOME=" + dir}
		if got, err := duckdb.CombinedOutput(); strings.ReplaceAll(string(got), "\n", " ") != want || err != nil {
			t.Errorf("with %s, DuckDB reads %s, %v", compression, got, err)
		}
	}
}

func FuzzAnyValueFitsOrIsRefused(f *testing.F) {
	for _, seed := range []string{"1", "-1.5e3", `"2026-01-01"`, `"+.5"`, "0e999999999", "[1]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		for _, kind := range []string{"string", "integer", "float", "double", "boolean", "timestamp", "date", "decimal(38,2)", "json"} {
			_, _ = fileOf(t, "{v: "+kind+"}", "none", `{"v":`+value+`}`) // it fails the test for a row that cannot be written
		}
	})
}
