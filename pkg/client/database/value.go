package database

import (
	"bytes"
	"database/sql/driver"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	mssql "github.com/microsoft/go-mssqldb"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/convert"
	"github.com/numastash/numastash/pkg/lang/timefmt"
)

// Column is one column of a result.
type Column struct {
	Name string
	Kind Kind

	isWhole, isDecimal bool
}

// Kind is what a column's type means for its values.
type Kind uint8

// The kinds.
const (
	Text    Kind = iota // and every type that has no other kind
	Untyped             // an expression in SQLite
	Number
	Single // a float of 32 bits
	JSON
	Binary
	Date
	LocalTime // a date and a time, without a zone
	Instant
	timeOfDay
	flag // a boolean that is stored as a number
	bits
	guid
	whole // a [Number] without a fraction, to [Database.bind]
)

// IsTime reports whether the values are dates, with or without a time.
func (k Kind) IsTime() bool {
	return k == Date || k == LocalTime || k == Instant
}

func (d *dialect) newColumn(name, typeName string) Column {
	if typeName == "" && d == &sqlite {
		return Column{Name: name, Kind: Untyped}
	}
	typeName, _, _ = strings.Cut(strings.TrimPrefix(strings.ToUpper(typeName), "UNSIGNED "), "(")
	typeName, _, _ = strings.Cut(typeName, " ")
	if item, isArray := strings.CutPrefix(typeName, "_"); isArray && d == &postgres {
		return Column{Name: name, Kind: postgresArrayKind(item)}
	}
	kind := d.kinds[typeName]
	return Column{Name: name, Kind: kind, isWhole: kind == Number && strings.Contains(typeName, "INT"), isDecimal: typeName == "DECIMAL" || typeName == "NUMERIC"}
}

// AppendJSON appends a value of a row. One that is not what its kind promises, such as NaN or
// the date 0000-00-00, is written as text.
func (d *Database) AppendJSON(dst []byte, kind Kind, value any) []byte {
	switch v := value.(type) {
	case nil:
		return append(dst, "null"...)
	case bool:
		return strconv.AppendBool(dst, v)
	case int64:
		if kind == flag && (v == 0 || v == 1) {
			return strconv.AppendBool(dst, v == 1)
		}
		return strconv.AppendInt(dst, v, 10)
	case float32:
		return appendFloat(dst, float64(v), Single)
	case float64:
		return appendFloat(dst, v, kind)
	case time.Time:
		return d.appendTime(dst, kind, v)
	case []byte:
		return d.appendBytes(dst, kind, v)
	case string:
		if kind&arrayOf != 0 {
			return d.appendArray(dst, kind&^arrayOf, v)
		}
		return d.appendText(dst, kind, v)
	}
	return d.appendText(dst, kind, fmt.Sprint(value))
}

func appendFloat(dst []byte, f float64, kind Kind) []byte {
	size, format := 64, byte('f')
	if kind == Single {
		size = 32
	}
	magnitude := math.Abs(f)
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return event.AppendQuoted(dst, strings.NewReplacer("+", "", "Inf", "Infinity").Replace(fmt.Sprint(f)))
	}
	if magnitude >= 1e21 || magnitude != 0 && magnitude < 1e-6 {
		format = 'e'
	}
	return strconv.AppendFloat(dst, f, format, -1, size)
}

func (d *Database) appendTime(dst []byte, kind Kind, t time.Time) []byte {
	dst = append(dst, '"')
	switch kind {
	case Date:
		dst = t.AppendFormat(dst, time.DateOnly)
	case timeOfDay:
		dst = t.AppendFormat(dst, "15:04:05.999999999")
	case LocalTime:
		dst = timefmt.AppendISO(dst, d.instantOf(wallClock(t)))
	default:
		dst = timefmt.AppendISO(dst, t)
	}
	return append(dst, '"')
}

func (d *Database) appendBytes(dst []byte, kind Kind, data []byte) []byte {
	var id mssql.UniqueIdentifier
	switch {
	case kind == Binary || d.dialect == &oracle || d.dialect == &sqlite && kind != JSON: // these two give text as a string
		return append(base64.StdEncoding.AppendEncode(append(dst, '"'), data), '"')
	case kind == bits:
		return new(big.Int).SetBytes(data).Append(dst, 10)
	case kind == guid && id.Scan(data) == nil:
		return event.AppendQuoted(dst, strings.ToLower(id.String()))
	}
	return d.appendText(dst, kind, event.View(data))
}

func (d *Database) appendText(dst []byte, kind Kind, text string) []byte {
	switch kind {
	case Number, Single:
		digits := text
		for len(digits) > 1 && digits[0] == '0' && digits[1] != '.' { // MySQL's ZEROFILL
			digits = digits[1:]
		}
		if strings.Trim(digits, "0123456789+-.eE") == "" && json.Valid([]byte(digits)) {
			return append(dst, digits...)
		}
	case JSON:
		if compact := bytes.NewBuffer(dst); utf8.ValidString(text) && json.Compact(compact, []byte(text)) == nil {
			return compact.Bytes()
		}
	case LocalTime, Instant:
		if _, offset := cutOffset(text); offset != "" {
			kind = Instant
		}
		if t, err := timefmt.ParseISO(text, time.UTC); err == nil {
			return d.appendTime(dst, kind, t)
		}
	}
	return event.AppendQuoted(dst, text)
}

// mostDigits is the precision of Oracle's NUMBER and of SQL Server's decimal.
const mostDigits = 38

// scientific is digits × 10^exponent. The digits neither start nor end with a zero, unless they are one.
type scientific struct {
	sign, digits string
	exponent     int
}

func toScientific(number convert.Decimal) (s scientific) {
	signed, exponent, _ := strings.Cut(string(number.AppendCanonical(nil)), "e")
	s.digits = strings.TrimPrefix(signed, "-")
	s.sign = signed[:len(signed)-len(s.digits)]
	s.exponent, _ = strconv.Atoi(exponent) // zero has none
	return s
}

func (s scientific) String() string {
	return s.sign + s.digits + "e" + strconv.Itoa(s.exponent)
}

// oracleNumber gives the driver only what it encodes rightly: it misreads E and leading zeros, wraps an exponent
// that is out of range, and leaves the end mark off a long negative number. The rest goes as a text that
// has no decimal mark, and so means the same in every session.
func oracleNumber(number convert.Decimal) driver.Value {
	const mostNegativeDigits, leastMagnitude, greatestMagnitude = 19, -130, 125
	s := toScientific(number)
	magnitude := s.exponent + len(s.digits) - 1
	isTooLong := len(s.digits) > mostDigits || s.sign != "" && len(s.digits) > mostNegativeDigits
	if isTooLong || magnitude < leastMagnitude || magnitude > greatestMagnitude {
		return s.String()
	}
	return bindOracleNumber(s.String())
}

// sqlServerNumber writes an exponent out, since only a float can be read from a text that has one.
func sqlServerNumber(number convert.Decimal) string {
	s := toScientific(number)
	point := len(s.digits) + s.exponent
	switch {
	case point > mostDigits || point < -mostDigits:
		return s.String()
	case s.exponent >= 0:
		return s.sign + s.digits + strings.Repeat("0", s.exponent)
	case point > 0:
		return s.sign + s.digits[:point] + "." + s.digits[point:]
	}
	return s.sign + "0." + strings.Repeat("0", -point) + s.digits
}
