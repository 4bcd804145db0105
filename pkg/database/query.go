package database

import (
	"context"
	"database/sql/driver"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/retry"
)

// Query is a statement that gives rows.
type Query struct {
	*Statement
	// Arguments has a value for each parameter's name.
	Arguments map[string]driver.Value
	// OrderBy, if set, is one of the columns that [Database.Describe] gave. Limit, if set too, cuts the ordered rows short.
	OrderBy *Column
	Limit   int
}

// Row is one row of a result. It is valid until the next.
type Row struct {
	Columns []Column
	Values  []any // as the driver gives them
}

// BindTime makes a parameter of a clock reading, which [Clock] explains, for comparing with a column.
func (d *Database) BindTime(clock time.Time, column Kind) driver.Value {
	return d.bindTime(clock, column)
}

// Describe returns a query's columns, and reads no row.
func (d *Database) Describe(ctx context.Context, q Query) ([]Column, error) {
	return d.run(ctx, d.selectFrom(q.Statement, "*")+" WHERE 1 = 0", q, func(Row) error { return nil })
}

// Each streams a query's rows. An error of the function ends that, and is returned as it is.
func (d *Database) Each(ctx context.Context, q Query, each func(Row) error) error {
	text := q.text
	if d.dialect == &sqlite {
		return d.eachInSQLite(ctx, q, each)
	} else if q.OrderBy != nil {
		text = d.selectFrom(q.Statement, "*") + d.orderBy(d.quote(q.OrderBy.Name), q.Limit)
	}
	_, err := d.run(ctx, text, q, each)
	return err
}

func (d *dialect) orderBy(expression string, limit int) string {
	if limit > 0 {
		expression += " " + fmt.Sprintf(d.limit, limit)
	}
	return " ORDER BY " + expression
}

// eachInSQLite hides the declared types behind a plus sign, or the driver would parse times
// itself, and lose whether they had a zone.
func (d *Database) eachInSQLite(ctx context.Context, q Query, each func(Row) error) error {
	columns, err := d.Describe(ctx, q)
	if err != nil {
		return err
	}
	list := make([]string, len(columns))
	for i, column := range columns {
		list[i] = "+" + d.quote(column.Name)
	}
	text := d.selectFrom(q.Statement, strings.Join(list, ", "))
	if q.OrderBy != nil {
		order := d.quote(q.OrderBy.Name)
		if q.OrderBy.Kind.IsTime() { // times are text here, with a T or a space
			order = "replace(" + order + ", 'T', ' ')"
		}
		text += d.orderBy(order, q.Limit)
	}
	_, err = d.run(ctx, text, q, func(row Row) error { return each(Row{columns, row.Values}) })
	return err
}

func (d *Database) run(ctx context.Context, text string, q Query, each func(Row) error) ([]Column, error) {
	pool, err := d.Pool(ctx)
	if err != nil {
		return nil, err
	}
	arguments := make([]any, len(q.Parameters))
	for i, name := range q.Parameters {
		arguments[i] = q.Arguments[name]
	}
	ctx, cancel := context.WithCancel(ctx)
	rows, err := pool.QueryContext(ctx, text, arguments...)
	if err != nil {
		cancel()
		return nil, d.explain(err)
	}
	defer func() { cancel(); _ = rows.Close() }() // in this order, or a driver reads all that is left
	types, err := rows.ColumnTypes()
	if err != nil {
		return nil, d.explain(err)
	}
	row, targets := Row{Values: make([]any, len(types))}, make([]any, len(types))
	for i, t := range types {
		if slices.ContainsFunc(row.Columns, func(c Column) bool { return c.Name == t.Name() }) {
			return nil, retry.Misconfigured(fmt.Errorf("%s: two columns are named %q; rename one with AS", d, t.Name()))
		}
		row.Columns, targets[i] = append(row.Columns, Column{t.Name(), d.kindOf(t.DatabaseTypeName())}), &row.Values[i]
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return nil, d.explain(err)
		}
		if err := each(row); err != nil {
			return nil, err
		}
	}
	return row.Columns, d.explain(rows.Err())
}
