package database

import (
	"cmp"
	"database/sql/driver"
	"encoding/base64"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/convert"
	"github.com/numastash/numastash/pkg/lang/timefmt"
)

// bind is the reverse of [Database.AppendJSON]. No number passes through a float that would change it.
func (d *Database) bind(e *event.Event, v *event.Value, kind Kind) (driver.Value, error) {
	switch {
	case v.Kind() <= event.Null && kind == Binary && d.dialect == &sqlServer:
		return []byte(nil), nil // a bare NULL goes as text, which it will not convert
	case v.Kind() <= event.Null:
		return nil, nil
	case kind&arrayOf != 0 && v.Kind() == event.Array:
		return d.arrayText(e, v, kind&^arrayOf)
	case kind&arrayOf != 0: // which may be in PostgreSQL's own format
		return event.ValidText(v.Text()), nil
	case kind == Untyped && d.dialect == &postgres && (v.Kind() == event.String || v.Kind() == event.Array):
		return d.bindForPostgres(e, v)
	case kind == JSON:
		return e.Build(v.AppendJSON), nil
	case kind.IsTime():
		return d.bindMoment(v.Text(), kind)
	case kind == Binary:
		data, err := base64.StdEncoding.DecodeString(v.Text())
		if err != nil || v.Kind() != event.String {
			return nil, errors.New("binary data must be a text in base64")
		}
		return data, nil
	case kind == whole:
		return d.bindWhole(e, v)
	case (kind == Number || kind == Single) && (d.dialect == &oracle || d.dialect == &sqlServer):
		return d.bindDecimal(v), nil
	case kind == Text || kind == guid || kind == timeOfDay || v.Kind() >= event.String:
		return event.ValidText(v.Text()), nil
	case kind == Untyped && d.dialect == &mysql: // which would compare a column of texts as numbers, so that 0 equals every word
		return cmp.Or(bitOf[v.Text()], v.Text()), nil
	case v.Kind() == event.Number:
		return d.bindNumber(v.Text()), nil
	case kind == Untyped && d.dialect == &postgres:
		return v.Text(), nil
	case v.IsTrue():
		return d.bindNumber("1"), nil
	default:
		return d.bindNumber("0"), nil
	}
}

func (d *Database) bindNumber(digits string) driver.Value {
	if d.dialect == &postgres { // which reads a text as whatever type it needs
		return digits
	}
	if n, err := strconv.ParseInt(digits, 10, 64); err == nil {
		return n
	}
	written, _ := convert.ParseDecimal(digits)
	switch d.dialect {
	case &sqlite: // which has no decimals, and takes any text for more than any number
		f, _ := strconv.ParseFloat(digits, 64) // an infinity is not the same number
		if nearest, ok := convert.ParseDecimal(strconv.FormatFloat(f, 'g', -1, 64)); ok && nearest.Compare(written) == 0 {
			return f
		}
	case &oracle:
		return oracleNumber(written)
	case &sqlServer:
		return sqlServerNumber(written)
	}
	return digits
}

// bindDecimal is for a column that may have a fraction. Oracle would read a text with its session's decimal mark.
// SQL Server would convert 5.5 to the type of a 5 in another row of the statement, so all go as texts.
func (d *Database) bindDecimal(v *event.Value) driver.Value {
	text := v.Text()
	if v.Kind() == event.Bool {
		text = bitOf[text]
	}
	number, isNumber := convert.ParseDecimal(strings.TrimSpace(text))
	switch {
	case !isNumber:
		return event.ValidText(text)
	case d.dialect == &oracle:
		return oracleNumber(number)
	}
	return sqlServerNumber(number)
}

var bitOf = map[string]string{"true": "1", "false": "0"}

// checkSQLiteDecimal refuses a number that a decimal column of SQLite, which holds floats, would change.
func (d *Database) checkSQLiteDecimal(text string) error {
	if _, isNumber := convert.ParseDecimal(text); !isNumber {
		return nil
	}
	if _, staysText := d.bindNumber(text).(string); staysText {
		return fmt.Errorf("%.60q has more digits than SQLite keeps; make the column TEXT or REAL", text)
	}
	return nil
}

// bindWhole takes 5.0 for 5, and refuses 5.5, which some databases would round.
func (d *Database) bindWhole(e *event.Event, v *event.Value) (driver.Value, error) {
	written, isNumber := convert.ParseDecimal(strings.TrimSpace(v.Text()))
	if !isNumber && v.Kind() != event.Bool {
		return nil, fmt.Errorf("%.60q is not an integer", v.Text())
	}
	integer, err := convert.Integer(e.Arena, v)
	if err != nil {
		return nil, err
	}
	if cut, _ := convert.ParseDecimal(integer.Text()); isNumber && cut.Compare(written) != 0 {
		return nil, fmt.Errorf("%.60q is not an integer", v.Text())
	}
	if _, err := strconv.ParseInt(integer.Text(), 10, 64); err != nil && d.dialect == &sqlite {
		return nil, fmt.Errorf("%.60q does not fit 64 bits", v.Text())
	}
	return d.bindNumber(integer.Text()), nil
}

// bindMoment takes only ISO 8601, since a database would guess at 03/04/2026.
func (d *Database) bindMoment(text string, kind Kind) (driver.Value, error) {
	if d.dialect == &postgres && strings.TrimPrefix(text, "-") == "infinity" {
		return text, nil
	}
	// A clock reading goes as it is written, even one that the zone skips.
	zone := d.zone
	if _, offset := cutOffset(strings.TrimSpace(text)); offset == "" && kind != Instant {
		zone = time.UTC
	}
	t, err := timefmt.ParseISO(text, zone)
	if err != nil {
		return nil, err
	}
	clock, _ := Clock(kind, t.In(zone))
	if kind == Date && d.dialect != &oracle {
		return clock.Format(time.DateOnly), nil
	}
	return d.bindTime(clock, kind), nil
}
