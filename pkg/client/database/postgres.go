package database

import (
	"cmp"
	"database/sql/driver"
	"errors"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

var postgres = dialect{
	product: "PostgreSQL", connector: connectPostgres, diagnose: diagnosePostgres, classify: classifyPostgres,
	opaque: lazyOpaque(`[eE]'(?:[^'\\]|\\.|'')*'|` + standardOpaque), nestsComments: true,
	placeholder: func(number int) string { return "$" + strconv.Itoa(number) },
	quotes:      `""`, limit: "LIMIT %d", limitWords: []string{"LIMIT", "FETCH", "OFFSET"},
	bindTime: bindAsText,
	kinds: kindsOf(map[Kind]string{
		Number: "INT2 INT4 INT8 NUMERIC FLOAT8 OID", Single: "FLOAT4", JSON: "JSON JSONB", Binary: "BYTEA",
		Date: "DATE", LocalTime: "TIMESTAMP", Instant: "TIMESTAMPTZ",
	}),
}

var postgresParameters = map[string]parameter{
	"ssl":             {"ssl", "true false"},
	"sslmode":         {"sslmode", "disable allow prefer require verify-ca verify-full"},
	"sslrootcert":     {"sslrootcert", ""},
	"sslcert":         {"sslcert", ""},
	"sslkey":          {"sslkey", ""},
	"sslpassword":     {"sslpassword", ""},
	"currentSchema":   {"search_path", ""},
	"ApplicationName": {"application_name", ""},
	"options":         {"options", ""},
	"tcpKeepAlive":    {"", "true"},
}

func parsePostgres(text string, isJDBC bool) (*target, error) {
	if isJDBC && !strings.HasPrefix(text, "//") {
		text = "//localhost/" + text
	}
	t, err := parseURL(&postgres, text)
	if err != nil {
		return nil, err
	}
	if !isJDBC { // the server refuses by name what pgx does not know
		t.name = cmp.Or(t.take("dbname"), t.name)
		return t, t.takeTimeout("connect_timeout", time.Second)
	}
	err = errors.Join(t.takeTimeout("connectTimeout", time.Second), t.translate(postgresParameters))
	if t.take("ssl") == "true" {
		switch t.parameters.Get("sslmode") {
		case "":
			t.parameters.Set("sslmode", "verify-full")
		case "disable", "allow", "prefer":
			err = errors.Join(err, errors.New("ssl=true asks for TLS, but that sslmode can do without"))
		}
	}
	return t, err
}

func connectPostgres(d *Database) (driver.Connector, error) {
	settings, err := pgx.ParseConfig(d.url("postgres", d.name))
	if err != nil {
		return nil, cmp.Or(errors.Unwrap(err), err) // the error itself quotes the URL
	}
	maps.DeleteFunc(settings.RuntimeParams, func(name, _ string) bool { return strings.EqualFold(name, "timezone") }) // from the host's PGTZ
	if d.parameters.Has("timezone") || d.parameters.Has("TimeZone") {
		return nil, errors.New("the parameter timezone is not supported; use TIMEZONE")
	}
	settings.RuntimeParams["timezone"], settings.RuntimeParams["client_encoding"] = "UTC", "UTF8"
	// A prepared statement would fail once its table gains a column.
	if settings.DefaultQueryExecMode == pgx.QueryExecModeCacheStatement {
		settings.DefaultQueryExecMode = pgx.QueryExecModeDescribeExec
	}
	return stdlib.GetConnector(*settings), nil
}

func diagnosePostgres(err error) (fault, string) {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		if _, connecting := errors.AsType[*pgconn.ConnectError](err); connecting && faultOfState(refusal.Code) == badStatement {
			return badConnection, refusal.Message
		}
		return faultOfState(refusal.Code), refusal.Message
	}
	if strings.Contains(err.Error(), "server refused TLS") && !strings.Contains(err.Error(), "\n") {
		return badConnection, ""
	}
	return "", ""
}
