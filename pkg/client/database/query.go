package database

import (
	"context"
	"database/sql/driver"
	"errors"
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
	// OnlyOrderColumn leaves out the other columns, and OnlyNulls the rows in which that one has a value.
	OnlyOrderColumn, OnlyNulls bool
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
		list := "*"
		if q.OnlyOrderColumn {
			list = d.quote(q.OrderBy.Name)
		}
		text = d.selectFrom(q.Statement, list) + d.ordered(q, d.quote(q.OrderBy.Name))
	}
	_, err := d.run(ctx, text, q, each)
	return err
}

// ordered returns the clauses that choose and order a query's rows.
func (d *dialect) ordered(q Query, order string) string {
	clauses := " ORDER BY " + order
	if q.OnlyNulls {
		clauses = " WHERE " + d.quote(q.OrderBy.Name) + " IS NULL" + clauses
	}
	if q.Limit > 0 {
		clauses += " " + fmt.Sprintf(d.limit, q.Limit)
	}
	return clauses
}

// eachInSQLite hides the declared types behind a plus sign, or the driver would parse times
// itself, and lose whether they had a zone.
func (d *Database) eachInSQLite(ctx context.Context, q Query, each func(Row) error) error {
	columns, err := d.Describe(ctx, q)
	if err != nil {
		return err
	}
	if q.OnlyOrderColumn {
		columns = slices.DeleteFunc(columns, func(c Column) bool { return c.Name != q.OrderBy.Name })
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
		text += d.ordered(q, order)
	}
	_, err = d.run(ctx, text, q, func(row Row) error { return each(Row{columns, row.Values}) })
	return err
}

// Least gives the least value above 0 of the column OrderBy, as SQLite sorts: numbers before text.
// Other databases give nothing, since their columns hold only what they declare.
func (d *Database) Least(ctx context.Context, q Query, each func(value any) error) error {
	if d.dialect != &sqlite {
		return nil
	}
	column := d.quote(q.OrderBy.Name)
	text := d.selectFrom(q.Statement, "+"+column) + " WHERE " + column + " > 0 ORDER BY " + column + " LIMIT 1"
	_, err := d.run(ctx, text, q, func(row Row) error { return each(row.Values[0]) })
	return err
}

// Run runs any statement, and streams its rows as [Database.Each] does. It reports whether it is one that gives rows.
func (d *Database) Run(ctx context.Context, q Query, each func(Row) error) (givesRows bool, err error) {
	switch {
	case q.OnlyReads():
		return true, d.Each(ctx, q, each)
	case d.dialect == &oracle: // whose driver takes only a SELECT as a query
		return false, d.Transact(ctx, []Command{q.Command()})
	}
	columns, err := d.run(ctx, q.text, q, each)
	return len(columns) > 0, err
}

// Command returns the query with its arguments in the order of its placeholders.
func (q Query) Command() Command {
	arguments := make([]any, len(q.Parameters))
	for i, name := range q.Parameters {
		arguments[i] = q.Arguments[name]
	}
	return Command{q.text, withFormatChooser(arguments)}
}

var errSilent = errors.New("the query gave nothing")

func (d *Database) run(ctx context.Context, text string, q Query, each func(Row) error) (_ []Column, err error) {
	pool, err := d.Pool(ctx)
	if err != nil {
		return nil, err
	}
	// TCP's keepalive notices a dead host, but not a stuck server or proxy.
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(d.queryTimeout, func() { cancel(errSilent) })
	defer func() {
		silence.Stop()
		if err != nil && errors.Is(context.Cause(ctx), errSilent) {
			err = fmt.Errorf("%s: %w for %s, the limit of QUERY_TIMEOUT", d, errSilent, d.queryTimeout)
		}
	}()
	connection, err := pool.Conn(ctx)
	if err != nil {
		return nil, d.describeError(err)
	}
	defer connection.Close() //nolint:errcheck // it goes back to the pool
	arguments := q.Command().arguments
	rows, err := connection.QueryContext(ctx, text, arguments...)
	if err != nil {
		return nil, d.explain(err)
	}
	defer func() { cancel(nil); _ = rows.Close() }() // in this order, or a driver reads all that is left
	types, err := rows.ColumnTypes()
	if err != nil {
		return nil, d.explain(err)
	}
	row, targets := Row{Values: make([]any, len(types))}, make([]any, len(types))
	for i, t := range types {
		if slices.ContainsFunc(row.Columns, func(c Column) bool { return c.Name == t.Name() }) {
			return nil, retry.Misconfigured(fmt.Errorf("%s: two columns are named %q; rename one with AS", d, t.Name()))
		}
		typeName, err := d.postgresTypeName(ctx, pool, t.DatabaseTypeName())
		if err != nil {
			return nil, err
		}
		row.Columns, targets[i] = append(row.Columns, d.newColumn(t.Name(), typeName)), &row.Values[i]
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return nil, d.explain(err)
		}
		silence.Stop() // a reader that is held back is not the server's fault
		if err := each(row); err != nil {
			return nil, err
		}
		silence.Reset(d.queryTimeout)
	}
	if texts := d.misreadable(arguments); len(texts) > 0 && q.OnlyReads() && rows.Err() == nil {
		return row.Columns, d.checkWarnings(ctx, connection, texts)
	}
	return row.Columns, d.explain(rows.Err())
}

// scope is a statement, or a pair of parentheses in it.
type scope struct {
	outer *scope
	// givesRows says that the result's rows come from here. A lookup for each row does not count.
	givesRows            bool
	inFrom, hasParameter bool
	limit                string
}

// open starts the parentheses that follow a word.
func (s *scope) open(previous string) *scope {
	switch previous {
	case "", "(", "FROM", "JOIN", "AS", "MATERIALIZED", "UNION", "ALL", "DISTINCT", "INTERSECT", "IN", "ANY":
		return &scope{outer: s, givesRows: s.givesRows}
	}
	return &scope{outer: s, givesRows: s.givesRows && s.inFrom && previous == ","}
}

func (s *scope) close() *scope {
	s.outer.hasParameter = s.outer.hasParameter || s.hasParameter
	return s.outer
}

// cut returns the scope's limit, if that can keep rows from the result.
func (s *scope) cut() string {
	if s.givesRows || s.hasParameter {
		return s.limit
	}
	return ""
}
