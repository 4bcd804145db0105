package database

import (
	"context"
	"database/sql/driver"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/retry"
)

// Table is a table as it was when it was looked up.
type Table struct {
	Columns []Column
	// Keys are the columns by which a row replaces an earlier one.
	Keys []int

	db     *Database
	quoted string
	byName map[string]int
	// hasOtherKeys marks a MySQL table in which another unique key could take a row for an earlier one.
	hasOtherKeys bool
}

// Table looks a table up by the parts of its name, which may hold any text.
func (d *Database) Table(ctx context.Context, name, keys []string) (*Table, error) {
	t, parts := &Table{db: d, byName: map[string]int{}}, make([]string, len(name))
	for i, part := range name {
		const postgresCutsAt = 63
		if part == "" || !utf8.ValidString(part) || strings.ContainsFunc(part, unicode.IsControl) || d.dialect == &postgres && len(part) > postgresCutsAt {
			return nil, fmt.Errorf("%w: %.80q cannot be a name", ErrNoTable, part)
		}
		parts[i] = d.quote(part)
	}
	t.quoted = strings.Join(parts, ".")
	if err := t.readColumns(ctx); err != nil {
		return nil, err
	} else if len(t.Columns) == 0 {
		return nil, retry.Misconfigured(fmt.Errorf("%s: %w as %s", d, ErrNoTable, t))
	}
	for i, column := range t.Columns {
		t.byName[column.Name] = i
	}
	for _, key := range keys {
		column, err := t.Find(key)
		if err != nil {
			return nil, retry.Misconfigured(fmt.Errorf("KEYS: %w", err))
		}
		t.Keys = append(t.Keys, column)
	}
	if d.dialect == &mysql && len(keys) > 0 {
		return t, t.checkUniqueKeys(ctx)
	}
	return t, nil
}

func (t *Table) String() string {
	return t.quoted
}

const postgresColumns = `SELECT a.attname, CASE WHEN t.typcategory = 'A' THEN coalesce(base.typname, t.typname) ELSE ltrim(coalesce(base.typname, t.typname), '_') END
FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
LEFT JOIN pg_type base ON base.oid = t.typbasetype WHERE a.attrelid = to_regclass($1) AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum`

// readColumns asks PostgreSQL and MySQL in ways that need no right to SELECT.
func (t *Table) readColumns(ctx context.Context) (err error) {
	d, q := t.db, Query{Statement: &Statement{}}
	text := "SHOW COLUMNS FROM " + t.quoted
	switch d.dialect {
	case &postgres:
		text, q.Parameters, q.Arguments = postgresColumns, []string{"table"}, map[string]driver.Value{"table": t.quoted}
	case &mysql:
	default:
		t.Columns, err = d.run(ctx, "SELECT * FROM "+t.quoted+" WHERE 1 = 0", q, func(Row) error { return nil })
		return err
	}
	_, err = d.run(ctx, text, q, func(row Row) error {
		t.Columns = append(t.Columns, d.newColumn(fmt.Sprintf("%s", row.Values[0]), fmt.Sprintf("%s", row.Values[1])))
		return nil
	})
	return err
}

// checkUniqueKeys does what other databases do by themselves. MySQL's upsert names no key, and takes any or none.
func (t *Table) checkUniqueKeys(ctx context.Context) error {
	const nonUnique, keyName, columnName = 1, 2, 4
	unique := map[string][]int{}
	_, err := t.db.run(ctx, "SHOW INDEX FROM "+t.quoted, Query{Statement: &Statement{}}, func(row Row) error {
		if string(t.db.AppendJSON(nil, Number, row.Values[nonUnique])) == "0" {
			name := fmt.Sprintf("%s", row.Values[keyName])
			column, _ := t.Find(fmt.Sprintf("%s", row.Values[columnName])) // an expression is no key that KEYS can name
			unique[name] = append(unique[name], column)
		}
		return nil
	})
	t.hasOtherKeys = len(unique) > 1
	if err != nil {
		return err
	}
	keys := slices.Sorted(slices.Values(t.Keys))
	for columns := range maps.Values(unique) {
		slices.Sort(columns)
		if slices.Equal(columns, keys) {
			return nil
		}
	}
	return retry.Misconfigured(fmt.Errorf("KEYS: the table %s has no primary or unique key of just these columns", t))
}

// Find returns a column's number, or -1. Letter case counts only between two columns that differ in nothing else.
func (t *Table) Find(name string) (int, error) {
	i, ok := t.byName[name]
	if !ok {
		i = slices.IndexFunc(t.Columns, func(c Column) bool { return strings.EqualFold(c.Name, name) })
	}
	if i < 0 {
		return i, fmt.Errorf("the table %s has no column %.80q", t, name)
	}
	return i, nil
}

// Record is a row on its way into a table. Columns that it leaves out keep their value, or get their default.
type Record struct {
	table *Table
	cells []cell
	size  int
}

type cell struct {
	isSet bool
	value driver.Value
}

// NewRecord returns a row that leaves out every column.
func (t *Table) NewRecord() *Record {
	return &Record{table: t, cells: make([]cell, len(t.Columns))}
}

// Table returns the name of the record's table.
func (r *Record) Table() string {
	return r.table.quoted
}

// Set gives a column a value of an event. The record outlives that event.
func (r *Record) Set(column int, e *event.Event, v *event.Value) error {
	c := r.table.Columns[column]
	if r.cells[column].isSet {
		return fmt.Errorf("two fields are for the column %s", c.Name)
	}
	kind := c.Kind
	if c.isWhole {
		kind = whole
	}
	value, err := r.table.db.bind(e, v, kind)
	if err == nil && c.isDecimal && r.table.db.dialect == &sqlite {
		err = r.table.db.checkSQLiteDecimal(v.Text())
	}
	if err != nil {
		return fmt.Errorf("the column %s: %w", c.Name, err)
	}
	const framing = 16
	r.cells[column], r.size = cell{true, value}, r.size+framing
	switch value := value.(type) {
	case string:
		r.size += len(value)
	case []byte:
		r.size += len(value)
	}
	return nil
}

// Check fails for a record that is empty, or lacks a key.
func (r *Record) Check() error {
	for _, key := range r.table.Keys {
		if r.cells[key].value == nil {
			return fmt.Errorf("the event has no value for the key %s", r.table.Columns[key].Name)
		}
	}
	if r.size == 0 {
		return fmt.Errorf("the event has no field for any column of %s", r.table)
	}
	return nil
}
