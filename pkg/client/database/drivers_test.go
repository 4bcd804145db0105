package database

import (
	"crypto/ed25519"
	"crypto/tls"
	"crypto/x509"
	"database/sql/driver"
	"encoding/pem"
	"errors"
	"fmt"
	"math/big"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	gomysql "github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/pgconn"
	mssql "github.com/microsoft/go-mssqldb"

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
		got, _ := errors.AsType[classified](in(c.dialect).explain(c.err))
		if !errors.Is(got.class, c.want) {
			t.Errorf("%s: %#v is %v, want %v", c.product, c.err, got.class, c.want)
		}
	}
}
