//go:build oracle

package database

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"reflect"
	"testing"

	goora "github.com/sijms/go-ora/v2"
	"github.com/sijms/go-ora/v2/converters"
	"github.com/sijms/go-ora/v2/network"
)

// oracleEncoder takes arguments from database/sql, and has the driver encode them as it does for a server.
type oracleEncoder struct {
	oracleConnection
	driver.Connector
	encoded *goora.ParameterInfo
}

func (o *oracleEncoder) Connect(context.Context) (driver.Conn, error) { return o, nil }
func (o *oracleEncoder) Close() error                                 { return nil }
func (o *oracleEncoder) ResetSession(context.Context) error           { return nil }

func (o *oracleEncoder) ExecContext(_ context.Context, text string, arguments []driver.NamedValue) (_ driver.Result, err error) {
	o.encoded, err = goora.NewStmt(text, o.Connection).NewParam("", arguments[0].Value, 0, goora.Input)
	return driver.ResultNoRows, err
}

func TestOraclesDriverEncodesWhatIsBound(t *testing.T) {
	connection, err := goora.NewConnection("oracle://ann:pw@127.0.0.1:1521/shop", nil)
	if err != nil {
		t.Fatal(err)
	}
	connection.State = goora.Opened
	const al32utf8 = 873
	for name, value := range map[string]any{"dataNego": &goora.DataTypeNego{}, "sStrConv": converters.NewStringConverter(al32utf8), "tcpNego": &goora.TCPNego{ServerCharset: al32utf8}} {
		negotiated := reflect.ValueOf(connection).Elem().FieldByName(name) // which only a login sets
		reflect.NewAt(negotiated.Type(), negotiated.Addr().UnsafePointer()).Elem().Set(reflect.ValueOf(value))
	}
	encoder := &oracleEncoder{oracleConnection: oracleConnection{connection}}
	pool := sql.OpenDB(encoder)
	defer pool.Close() //nolint:errcheck // it has no server

	// The bytes are those of Oracle's DUMP: for a number an exponent, and pairs of digits plus 1, or 101 minus them and an end mark.
	for _, c := range []struct {
		kind     Kind
		json     string
		wantType goora.TNSType
		want     string
	}{
		{LocalTime, `"2026-03-02T09:00:00.5Z"`, goora.TIMESTAMP, "[120 126 3 2 10 1 1 29 205 101 0]"},
		{Date, `"2026-03-02"`, goora.TIMESTAMP, "[120 126 3 2 1 1 1 0 0 0 0]"},
		{Instant, `"2026-03-02T11:00:00+02:00"`, goora.TimeStampTZ_DTY, "[120 126 3 2 10 1 1 0 0 0 0 "},
		{Number, `1.5E3`, goora.NUMBER, "[194 16]"},
		{Number, `1.0E-4`, goora.NUMBER, "[191 2]"},
		{Number, `0.5`, goora.NUMBER, "[192 51]"},
		{Number, `"0.05"`, goora.NUMBER, "[192 6]"},
		{Untyped, `-0.0012`, goora.NUMBER, "[64 89 102]"},
		{Number, `-0.0`, goora.NUMBER, "[128]"},
		{Number, `123.45`, goora.NUMBER, "[194 2 24 46]"},
		{Number, `1e20`, goora.NUMBER, "[203 2]"},
		{Number, `1e-130`, goora.NUMBER, "[128 2]"},
		{Number, `9e125`, goora.NUMBER, "[255 91]"},
		{Number, `true`, goora.NUMBER, "[193 2]"},
		{whole, `-100`, goora.NUMBER, "[61 100 102]"},
		{Number, `1e126`, goora.NCHAR, "1e126"},
		{Number, `-1234567890.12345678901`, goora.NCHAR, "-123456789012345678901e-11"},
		{Text, `"서울"`, goora.NCHAR, "서울"},
		{JSON, `{"a":1}`, goora.NCHAR, `{"a":1}`},
		{Binary, `"AP8="`, goora.RAW, "[0 255]"},
		{Number, `null`, goora.NCHAR, ""},
	} {
		if _, err := pool.Exec("INSERT INTO t VALUES (:1)", bound(t, &oracle, c.kind, c.json)); err != nil {
			t.Errorf("%s: %v", c.json, err)
			continue
		}
		got := fmt.Sprintf("%d", encoder.encoded.BValue)
		if c.wantType == goora.NCHAR {
			got = string(encoder.encoded.BValue)
		} else if c.kind == Instant { // without the zone's name
			got = got[:min(len(got), len(c.want))]
		}
		if encoder.encoded.DataType != c.wantType || got != c.want {
			t.Errorf("%s goes as %v %s, want %v %s", c.json, encoder.encoded.DataType, got, c.wantType, c.want)
		}
	}
}

func TestOraclesTLSNeverWeakens(t *testing.T) {
	target := mustParse(t, "jdbc:oracle:thin:ann/p@w@tcps://db:2484/shop")
	ora, err := goora.ParseConfig(target.url("oracle", target.name))
	if err != nil || !ora.SSL || !ora.SSLVerify || ora.ServiceName != "shop" || ora.Password != "p@w" {
		t.Errorf("Oracle's driver reads %+v, %v", ora, err)
	}
}

func TestOraclesErrorClasses(t *testing.T) {
	for code, want := range map[int]error{1461: ErrRefused, 54013: ErrGenerated, 40441: ErrUnlisted, 1653: nil} {
		got, _ := errors.AsType[classified](in(&oracle).explain(&network.OracleError{ErrCode: code}))
		if !errors.Is(got.class, want) {
			t.Errorf("ORA-%d is %v, want %v", code, got.class, want)
		}
	}
}
