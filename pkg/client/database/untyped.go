package database

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/convert"
)

// A parameter without a type goes as text. This file keeps a database from misreading that.

// formats is a value that PostgreSQL must get in another format for some types.
type formats struct {
	text string
	// clock is for a timestamp, which would ignore an offset, and array for an array.
	clock, array string
}

// bindForPostgres binds a text or an array for a parameter whose type only the server knows.
func (d *Database) bindForPostgres(e *event.Event, v *event.Value) (driver.Value, error) {
	text := event.ValidText(v.Text())
	if v.Kind() == event.Array {
		array, err := d.arrayText(e, v, Text)
		return formats{text: text, array: array}, err
	}
	if _, offset := cutOffset(text); offset == "" || d.isInOwnZone(text) {
		return text, nil
	}
	clock, err := d.bindMoment(text, LocalTime)
	if err != nil {
		return text, nil //nolint:nilerr // it is no time
	}
	return formats{text: text, clock: fmt.Sprint(clock)}, nil
}

// isInOwnZone reports whether a text would mean the same time without its zone.
func (d *Database) isInOwnZone(text string) bool {
	return d.zone == time.UTC && (strings.HasSuffix(text, "Z") || strings.HasSuffix(text, "+00:00"))
}

// formatChooser goes before a statement's arguments. It asks the server for their types, and chooses among their [formats].
type formatChooser struct{}

var _ pgx.QueryRewriter = formatChooser{}

func withFormatChooser(arguments []any) []any {
	for _, argument := range arguments {
		if _, ok := argument.(formats); ok {
			return append([]any{formatChooser{}}, arguments...)
		}
	}
	return arguments
}

func (formatChooser) RewriteQuery(ctx context.Context, connection *pgx.Conn, text string, arguments []any) (string, []any, error) {
	described, err := connection.PgConn().Prepare(ctx, "", text, nil)
	if err != nil {
		return "", nil, err
	}
	arguments = slices.Clone(arguments)
	for i, oid := range described.ParamOIDs[:min(len(arguments), len(described.ParamOIDs))] {
		value, ok := arguments[i].(formats)
		if !ok {
			continue
		}
		arguments[i] = value.text
		if value.clock != "" && oid == pgtype.TimestampOID {
			arguments[i] = value.clock
		}
		if value.array == "" {
			continue
		}
		known, isKnown := connection.TypeMap().TypeForOID(oid)
		isArray := isKnown && strings.HasPrefix(known.Name, "_")
		if !isKnown {
			if err := connection.QueryRow(ctx, "SELECT typcategory = 'A' FROM pg_type WHERE oid = $1", oid).Scan(&isArray); err != nil {
				return "", nil, err
			}
		}
		if isArray {
			arguments[i] = value.array
		}
	}
	return text, arguments, nil
}

// misreadable returns the arguments of which MySQL may read only the start, as 7 of 7x. In a query, that is only a warning.
func (d *Database) misreadable(arguments []any) (texts []string) {
	if d.dialect != &mysql || d.ReadOnly {
		return nil
	}
	for _, argument := range arguments {
		text, isText := argument.(string)
		_, isNumber := convert.ParseDecimal(text)
		losesOnlyItsZone := d.isInOwnZone(text) && strings.Count(text, ":") >= 2
		if isText && !isNumber && !losesOnlyItsZone {
			texts = append(texts, text)
		}
	}
	return texts
}

// checkWarnings refuses the last statement of a connection if it has misread one of the texts.
func (d *Database) checkWarnings(ctx context.Context, connection *sql.Conn, texts []string) error {
	const truncated, quotedAtLeast = 1292, 30
	rows, err := connection.QueryContext(ctx, "SHOW WARNINGS")
	if err != nil {
		return d.describeError(err)
	}
	defer rows.Close() //nolint:errcheck // it was only read
	for rows.Next() {
		var level, message string
		var code int
		if err := rows.Scan(&level, &code, &message); err != nil {
			return d.describeError(err)
		}
		isQuoted := func(text string) bool {
			return strings.Contains(message, "'"+(text + "'")[:min(len(text)+1, quotedAtLeast)])
		}
		if code == truncated && slices.ContainsFunc(texts, isQuoted) {
			return classified{errors.New(d.String() + ": " + message), ErrRefused}
		}
	}
	return d.describeError(rows.Err())
}
