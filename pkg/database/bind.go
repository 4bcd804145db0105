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

	goora "github.com/sijms/go-ora/v2"

	"github.com/numastash/numastash/pkg/convert"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/timefmt"
)

// bind is the reverse of [Database.AppendJSON]. No number passes through a float that would change it.
func (d *Database) bind(e *event.Event, v *event.Value, kind Kind) (driver.Value, error) {
	switch {
	case v.Kind() <= event.Null && kind == Binary && d.dialect == &sqlServer:
		return []byte(nil), nil // a bare NULL goes as text, which it will not convert
	case v.Kind() <= event.Null:
		return nil, nil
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
	case kind == Text || v.Kind() >= event.String:
		return event.ValidText(v.Text()), nil
	case kind == Untyped && d.dialect == &mysql: // which would compare a column of texts as numbers, so that 0 equals every word
		return cmp.Or(map[string]string{"true": "1", "false": "0"}[v.Text()], v.Text()), nil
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
	switch d.dialect {
	case &sqlite: // which has no decimals, and takes any text for more than any number
		f, _ := strconv.ParseFloat(digits, 64) // an infinity is not the same number
		written, _ := convert.ParseDecimal(digits)
		if nearest, ok := convert.ParseDecimal(strconv.FormatFloat(f, 'g', -1, 64)); ok && nearest.Compare(written) == 0 {
			return f
		}
	case &oracle: // which would read a text with its session's decimal mark
		if number, err := goora.NewNumberFromString(digits); err == nil {
			return number
		}
	}
	return digits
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
