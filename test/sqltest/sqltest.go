// Package sqltest makes random tables, and asks SQLite what an operation on them should give.
package sqltest

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	_ "modernc.org/sqlite" // the driver
)

// Column is a column's name, and the JSON values to draw from. The value "" leaves the field out, and is NULL to SQLite.
type Column struct {
	Name   string
	Values []string
}

// Table is random rows.
type Table struct {
	Name    string
	Columns []Column
	// Rows are JSON objects. In SQLite their rowid counts from 1, in this order.
	Rows []string
}

// RandomTable returns a table of 1 to maxRows rows.
func RandomTable(random *rand.Rand, name string, maxRows int, columns ...Column) Table {
	table := Table{Name: name, Columns: columns}
	for range 1 + random.IntN(maxRows) {
		var fields []string
		for _, column := range columns {
			if value := column.Values[random.IntN(len(column.Values))]; value != "" {
				fields = append(fields, fmt.Sprintf("%q:%s", column.Name, value))
			}
		}
		table.Rows = append(table.Rows, "{"+strings.Join(fields, ",")+"}")
	}
	return table
}

// Interleave returns the rows of two tables as one stream, in which each table keeps its order.
func Interleave(random *rand.Rand, a, b Table) (rows []string) {
	for len(a.Rows) > 0 && len(b.Rows) > 0 {
		if random.IntN(2) == 0 {
			a, b = b, a
		}
		rows, a.Rows = append(rows, a.Rows[0]), a.Rows[1:]
	}
	return append(append(rows, a.Rows...), b.Rows...)
}

// Row is a result's values by name: nil, float64 or string.
type Row = map[string]any

// Query returns what a statement gives on the tables. Their columns have no type, so values stay as they are.
func Query(tb testing.TB, statement string, tables ...Table) (result []Row) {
	tb.Helper()
	must := func(err error) {
		tb.Helper()
		if err != nil {
			tb.Fatalf("%s: %v", statement, err)
		}
	}
	db, err := sql.Open("sqlite", ":memory:")
	must(err)
	defer func() { must(db.Close()) }()
	db.SetMaxOpenConns(1) // each has a database of its own
	for _, table := range tables {
		var columns []string
		for _, column := range table.Columns {
			columns = append(columns, fmt.Sprintf("value ->> '%s' AS %[1]q", column.Name))
		}
		create := fmt.Sprintf("CREATE TABLE %q AS SELECT %s FROM json_each(?) ORDER BY key", table.Name, strings.Join(columns, ", "))
		_, err := db.ExecContext(tb.Context(), create, "["+strings.Join(table.Rows, ",")+"]")
		must(err)
	}
	rows, err := db.QueryContext(tb.Context(), statement)
	must(err)
	names, err := rows.Columns()
	must(err)
	for rows.Next() {
		values := make([]any, len(names))
		for i := range values {
			values[i] = &values[i]
		}
		must(rows.Scan(values...))
		row := Row{}
		for i, name := range names {
			row[name] = values[i]
			if whole, ok := values[i].(int64); ok {
				row[name] = float64(whole)
			}
		}
		result = append(result, row)
	}
	must(rows.Err())
	return result
}

// Agree fails the test unless the payloads are the rows, in order. An absent field is NULL, and
// numbers may differ by the rounding of floats.
func Agree(tb testing.TB, payloads []string, rows []Row) {
	tb.Helper()
	if len(payloads) != len(rows) {
		tb.Fatalf("got %d rows, SQLite %d:\n%s\n%v", len(payloads), len(rows), payloads, rows)
	}
	for i, want := range rows {
		var got Row
		if err := json.Unmarshal([]byte(payloads[i]), &got); err != nil || !covers(got, want) || !covers(want, got) {
			tb.Fatalf("row %d is %s, and to SQLite %v", i, payloads[i], want)
		}
	}
}

func covers(a, b Row) bool {
	for name, value := range a {
		x, isNumber := value.(float64)
		y, isNumberToo := b[name].(float64)
		if isNear := isNumber && isNumberToo && math.Abs(x-y) <= 1e-9*max(1, math.Abs(x)); !isNear && value != b[name] {
			return false
		}
	}
	return true
}
