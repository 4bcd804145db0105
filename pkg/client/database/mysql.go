package database

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"time"

	gomysql "github.com/go-sql-driver/mysql"

	"github.com/numastash/numastash/pkg/client/network"
)

var mysql = dialect{
	product: "MySQL", connector: connectMySQL, diagnose: diagnoseMySQL, classify: classifyMySQL,
	opaque:      lazyOpaque(`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|` + "`[^`]*`" + `|(?:#|--[ \t\r])[^\n]*|--(?:\n|$)`),
	placeholder: questionMark, quotes: "``", limit: "LIMIT %d", limitWords: []string{"LIMIT", "FETCH"},
	bindTime: bindAsText,
	kinds: kindsOf(map[Kind]string{
		Number: "TINYINT SMALLINT MEDIUMINT INT BIGINT DECIMAL DOUBLE YEAR", Single: "FLOAT", JSON: "JSON", bits: "BIT",
		Binary: "BINARY VARBINARY TINYBLOB BLOB MEDIUMBLOB LONGBLOB GEOMETRY VECTOR",
		Date:   "DATE", LocalTime: "DATETIME", Instant: "TIMESTAMP",
	}),
}

var mysqlParameters = map[string]parameter{
	"sslMode":                 {"sslMode", "disabled preferred required verify_ca verify_identity disable trust verify-ca verify-full"},
	"useSSL":                  {"useSSL", "true false"},
	"requireSSL":              {"requireSSL", "true false"},
	"verifyServerCertificate": {"verifyServerCertificate", "true false"},
	"tls":                     {"tls", "true false skip-verify preferred"},
	"serverSslCert":           {"serverSslCert", ""},
	"characterEncoding":       {"", "utf8 utf-8"},
	"charset":                 {"", "utf8mb4"},
	"useUnicode":              {"", "true"},
	"allowPublicKeyRetrieval": {"", "true"},
	"autoReconnect":           {"", "true"},
	"tcpKeepAlive":            {"", "true"},
}

type tlsLevel int

const (
	tlsOff tlsLevel = iota + 1
	tlsPreferred
	tlsRequired
	tlsVerifyCA
	tlsVerifyName
)

// mysqlTLS returns the strongest level that any parameter asks for.
func mysqlTLS(parameters url.Values) (level tlsLevel) {
	levels := map[string]tlsLevel{
		"sslMode=disabled": tlsOff, "sslMode=disable": tlsOff, "useSSL=false": tlsOff, "tls=false": tlsOff,
		"sslMode=preferred": tlsPreferred, "tls=preferred": tlsPreferred,
		"sslMode=required": tlsRequired, "sslMode=trust": tlsRequired, "useSSL=true": tlsRequired, "requireSSL=true": tlsRequired, "tls=skip-verify": tlsRequired,
		"sslMode=verify_ca": tlsVerifyCA, "sslMode=verify-ca": tlsVerifyCA, "verifyServerCertificate=true": tlsVerifyCA,
		"sslMode=verify_identity": tlsVerifyName, "sslMode=verify-full": tlsVerifyName, "tls=true": tlsVerifyName,
	}
	for name := range parameters {
		level = max(level, levels[name+"="+parameters.Get(name)])
	}
	if parameters.Has("serverSslCert") {
		return max(level, tlsVerifyCA)
	}
	return cmp.Or(level, tlsPreferred)
}

func parseMySQL(text string, isMariaDB bool) (*target, error) {
	t, err := parseURL(&mysql, text)
	if err != nil {
		return nil, err
	}
	err = errors.Join(t.takeTimeout("connectTimeout", time.Millisecond), t.translate(mysqlParameters))
	if isMariaDB && t.parameters.Get("useSSL") == "true" && !t.parameters.Has("sslMode") {
		t.parameters.Set("sslMode", "verify-full") // as MariaDB's own driver reads it
	}
	return t, err
}

func connectMySQL(d *Database) (driver.Connector, error) {
	settings := gomysql.NewConfig()
	settings.Net, settings.Addr, settings.DBName, settings.User, settings.Passwd = "tcp", d.host, d.name, d.user, d.password
	settings.Logger = &gomysql.NopLogger{}
	// By default the server hangs up on a reader that is held back for a minute.
	settings.Params = map[string]string{"time_zone": "'+00:00'", "net_write_timeout": "86400"}
	// The driver's own collation would clash with that of the columns, as in col = CAST(id AS CHAR).
	settings.Params["collation_connection"] = "IF(@@character_set_database = 'utf8mb4', @@collation_database, COLLATION(CONVERT('' USING utf8mb4)))"
	if !d.ReadOnly { // or a value that does not fit is cut to size
		settings.Params["sql_mode"] = "CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_ALL_TABLES')"
		settings.MaxAllowedPacket = 0 // the server's, which hangs up on a larger one
	}
	level := mysqlTLS(d.parameters)
	if level == tlsOff {
		return gomysql.NewConnector(settings)
	}
	trust, err := network.TrustFile(d.parameters.Get("serverSslCert"))
	if err != nil {
		return nil, fmt.Errorf("serverSslCert: %w", err)
	}
	trust.InsecureSkipVerify = level < tlsVerifyName
	settings.TLS, settings.AllowFallbackToPlaintext = trust, level == tlsPreferred
	if level == tlsVerifyCA {
		settings.TLS.VerifyConnection = verifyChain(settings.TLS.RootCAs)
	}
	return gomysql.NewConnector(settings)
}

// verifyChain checks who signed a certificate, but not whose it is.
func verifyChain(roots *x509.CertPool) func(tls.ConnectionState) error {
	return func(state tls.ConnectionState) error {
		options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
		for _, certificate := range state.PeerCertificates[1:] {
			options.Intermediates.AddCert(certificate)
		}
		if _, err := state.PeerCertificates[0].Verify(options); err != nil {
			return &tls.CertificateVerificationError{Err: err}
		}
		return nil
	}
}

func diagnoseMySQL(err error) (fault, string) {
	refusal, ok := errors.AsType[*gomysql.MySQLError](err)
	switch {
	case errors.Is(err, gomysql.ErrNoTLS):
		return badConnection, ""
	case !ok:
		return "", ""
	case refusal.Number == 1044 || refusal.Number == 1046 || refusal.Number == 1049:
		return badDatabase, refusal.Message
	case refusal.Number == 1524: // MySQL gives an unknown user a way of logging in by chance, which may be one that is not loaded
		return badCredentials, refusal.Message
	case refusal.Number == 1052: // an ambiguous column
		return badStatement, refusal.Message
	case refusal.Number == 1203 || refusal.Number == 1226: // too many connections, with a syntax error's state
		return "", refusal.Message
	}
	return faultOfState(string(refusal.SQLState[:])), refusal.Message
}
