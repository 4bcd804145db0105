package database

import (
	"cmp"
	"database/sql/driver"
	"errors"
	"net/url"
	"strconv"
	"strings"
	"time"

	modernc "modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

var sqlite = dialect{
	product: "SQLite", connector: connectSQLite, diagnose: diagnoseSQLite, classify: classifySQLite,
	opaque:      lazyOpaque("`[^`]*`|" + `\[[^\]]*\]|` + standardOpaque),
	placeholder: questionMark, quotes: "``", limit: "LIMIT %d", limitWords: []string{"LIMIT"},
	bindTime: bindAsText,
	kinds: kindsOf(map[Kind]string{
		Number: "INT INTEGER TINYINT SMALLINT MEDIUMINT BIGINT NUMERIC DECIMAL REAL FLOAT DOUBLE", flag: "BOOL BOOLEAN", JSON: "JSON", Binary: "BLOB",
		Date: "DATE", LocalTime: "DATETIME TIMESTAMP TIMESTAMPTZ",
	}),
}

func parseSQLite(text string) (*target, error) {
	path, query, _ := strings.Cut(text, "?")
	path = strings.TrimPrefix(strings.TrimPrefix(path, "file:"), "//")
	parameters, err := url.ParseQuery(query)
	if err != nil || path == "" {
		return nil, errors.New("it is not of the form jdbc:sqlite:path")
	}
	t := &target{dialect: &sqlite, name: path, parameters: parameters}
	return t, errors.Join(t.takeTimeout("busy_timeout", time.Millisecond), t.translate(map[string]parameter{"mode": {"mode", "ro"}}))
}

func connectSQLite(d *Database) (driver.Connector, error) {
	wait := cmp.Or(d.connectTimeout, 10*time.Second).Milliseconds()
	address := "file:" + url.PathEscape(d.name) + "?_pragma=busy_timeout(" + strconv.FormatInt(wait, 10) + ")"
	if d.ReadOnly || d.parameters.Has("mode") {
		address += "&mode=ro"
	} else if d.MustExist {
		address += "&mode=rw"
	}
	return modernc.NewConnector(address)
}

func diagnoseSQLite(err error) (fault, string) {
	refusal, ok := errors.AsType[*modernc.Error](err)
	if !ok { // the driver's own, about parameters
		return badStatement, ""
	}
	switch refusal.Code() & 0xff {
	case sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_NOTADB:
		return badDatabase, ""
	case sqlite3.SQLITE_ERROR, sqlite3.SQLITE_READONLY:
		return badStatement, ""
	}
	return "", ""
}
