package database

import (
	"context"
	"crypto/ed25519"
	"crypto/tls"
	"crypto/x509"
	"database/sql"
	"database/sql/driver"
	"encoding/pem"
	"errors"
	"fmt"
	"math/big"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	gomysql "github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/pgconn"
	mssql "github.com/microsoft/go-mssqldb"
	goora "github.com/sijms/go-ora/v2"
	"github.com/sijms/go-ora/v2/converters"
	"github.com/sijms/go-ora/v2/network"

	"github.com/numastash/numastash/pkg/event"
)

// Oracle and SQL Server have no test server, so these tests go as far into their drivers as they can without one.

func bound(t *testing.T, d *dialect, kind Kind, json string) driver.Value {
	t.Helper()
	e := &event.Event{Arena: event.NewArena(event.DefaultLimits)}
	v, err := e.ParseBytes([]byte(json))
	if err != nil {
		t.Fatal(err)
	}
	value, err := in(d).bind(e, v, kind)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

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

// SQL Server converts all of a column's values in one VALUES to the strongest type among them, so they must have one.
func TestSQLServersDriverGetsOneTypeForAColumn(t *testing.T) {
	for _, c := range []struct {
		kind       Kind
		json, want string
	}{
		{Number, `5 5.5 true 1.5E3 "1.0E-4" -0.0 -12.50 1e300`, "string: 5 5.5 1 1500 0.0001 0 -12.5 1e300"},
		{Single, `5 0.5`, "string: 5 0.5"},
		{whole, `5 5.0 "7" false`, "int64: 5 5 7 0"},
		{Text, `5 5.5 true "x"`, "string: 5 5.5 true x"},
		{guid, `5 "x"`, "string: 5 x"},
		{Binary, `"AP8=" null`, "[]uint8: [0 255] []"},
		{LocalTime, `"2026-03-02" "2026-03-02T09:00:00+02:00"`, "time.Time: 2026-03-02 00:00:00 +0000 UTC 2026-03-02 07:00:00 +0000 UTC"},
	} {
		got, lastType := "", ""
		for json := range strings.FieldsSeq(c.json) {
			argument := driver.NamedValue{Value: bound(t, &sqlServer, c.kind, json)}
			if err := new(mssql.Conn).CheckNamedValue(&argument); err != nil {
				t.Errorf("%s: %v", json, err)
			}
			if name := fmt.Sprintf("%T:", argument.Value); name != lastType {
				got, lastType = got+name, name
			}
			got += fmt.Sprint(" ", argument.Value)
		}
		if got != c.want {
			t.Errorf("%s goes as %s, want %s", c.json, got, c.want)
		}
	}
}

// SQL Server gives the certificate that it generates a random serial number, which is negative half of the time.
func TestSQLServersDriverTakesANegativeSerialNumber(t *testing.T) {
	check := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	public, private, err := ed25519.GenerateKey(nil)
	check(err)
	const positive, negative = "\x02\x04\x7f\x12\x34\x56", "\x02\x04\xff\x12\x34\x56"
	template := &x509.Certificate{SerialNumber: big.NewInt(0x7f123456), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{{127, 0, 0, 1}}}
	der, err := x509.CreateCertificate(nil, template, template, public, private)
	check(err)
	der = []byte(strings.Replace(string(der), positive, negative, 1)) // nobody checks the signature of one that is trusted itself
	file := filepath.Join(t.TempDir(), "server.pem")
	check(os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600))

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	handshake := make(chan error, 1)
	go func() {
		client, err := listener.Accept()
		_ = listener.Close()
		if err == nil {
			err = tls.Server(client, &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}}}).Handshake()
			_ = client.Close()
		}
		handshake <- err
	}()
	d := in(&sqlServer)
	d.target = mustParse(t, "sqlserver://ann:pw@"+listener.Addr().String()+"?encrypt=strict&certificate="+url.QueryEscape(file))
	_, clientErr := d.Pool(t.Context())
	d.Close()
	_ = listener.Close()
	if err := <-handshake; err != nil {
		t.Errorf("the server says %v, and the client %v", err, clientErr)
	}
}

func TestErrorClasses(t *testing.T) {
	my := func(number uint16) error {
		return &gomysql.MySQLError{Number: number, SQLState: [5]byte([]byte("HY000"))}
	}
	for _, c := range []struct {
		*dialect
		err, want error
	}{
		{&oracle, &network.OracleError{ErrCode: 1461}, ErrRefused},
		{&oracle, &network.OracleError{ErrCode: 54013}, ErrGenerated},
		{&oracle, &network.OracleError{ErrCode: 40441}, ErrUnlisted},
		{&oracle, &network.OracleError{ErrCode: 1653}, nil},
		{&sqlServer, mssql.Error{Number: 271, Class: 16}, ErrGenerated},
		{&sqlServer, mssql.Error{Number: 9400, Class: 16}, ErrUnlisted},
		{&sqlServer, mssql.Error{Number: 1205, Class: 13}, nil},
		{&sqlServer, mssql.Error{Number: 229, Class: 14}, nil},
		{&mysql, my(3908), ErrRefused},
		{&mysql, my(1114), nil},
		{&mysql, my(1205), nil},
		{&mysql, gomysql.ErrInvalidConn, nil},
		{&postgres, &pgconn.PgError{Code: "53100"}, nil},
		{&postgres, &pgconn.PgError{Code: "XX000"}, ErrUnlisted},
	} {
		got, _ := errors.AsType[judged](in(c.dialect).explain(c.err))
		if !errors.Is(got.verdict, c.want) {
			t.Errorf("%s: %#v is %v, want %v", c.product, c.err, got.verdict, c.want)
		}
	}
}
