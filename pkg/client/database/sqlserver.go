package database

import (
	"cmp"
	"database/sql/driver"
	"errors"
	"maps"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	mssql "github.com/microsoft/go-mssqldb"
)

var sqlServer = dialect{
	product: "SQL Server", connector: connectSQLServer, diagnose: diagnoseSQLServer, classify: classifySQLServer,
	opaque: lazyOpaque(`\[(?:[^\]]|\]\])*\]|` + standardOpaque), nestsComments: true,
	placeholder: func(number int) string { return "@p" + strconv.Itoa(number) },
	quotes:      "[]", limit: "OFFSET 0 ROWS FETCH NEXT %d ROWS ONLY", limitWords: []string{"TOP", "FETCH"},
	// It goes as a datetimeoffset, with which a column without a zone compares as UTC.
	bindTime: func(clock time.Time, _ Kind) driver.Value { return clock },
	kinds: kindsOf(map[Kind]string{
		Number: "TINYINT SMALLINT INT BIGINT DECIMAL MONEY SMALLMONEY FLOAT", Single: "REAL", JSON: "JSON", guid: "UNIQUEIDENTIFIER",
		Binary: "BINARY VARBINARY IMAGE GEOGRAPHY GEOMETRY HIERARCHYID", timeOfDay: "TIME",
		Date: "DATE", LocalTime: "SMALLDATETIME DATETIME DATETIME2", Instant: "DATETIMEOFFSET",
	}),
}

// The driver ignores what it does not know, so its own URL is checked against these too.
var sqlServerParameters = map[string]parameter{
	"encrypt":                {"encrypt", "true false strict disable"},
	"trustServerCertificate": {"trustservercertificate", "true false"},
	"hostNameInCertificate":  {"hostnameincertificate", ""},
	"serverCertificate":      {"servercertificate", ""},
	"certificate":            {"certificate", ""},
	"tlsmin":                 {"tlsmin", "1.0 1.1 1.2 1.3"},
	"applicationName":        {"app name", ""},
	"app name":               {"app name", ""},
	"applicationIntent":      {"applicationintent", ""},
	"multiSubnetFailover":    {"multisubnetfailover", "true false"},
	"integratedSecurity":     {"", "false"},
}

func parseSQLServer(text string, isJDBC bool) (t *target, err error) {
	if isJDBC {
		t, err = parseSQLServerProperties(text)
	} else {
		t, err = parseURL(&sqlServer, text)
	}
	if err != nil {
		return nil, err
	}
	instance := cmp.Or(t.take("instanceName"), t.name)
	t.name = cmp.Or(t.take("databaseName"), t.take("database"))
	if instance != "" {
		t.name = instance + `\` + t.name
	}
	err = errors.Join(t.takeTimeout("loginTimeout", time.Second), t.translate(sqlServerParameters))
	if isJDBC && !t.parameters.Has("encrypt") {
		t.parameters.Set("encrypt", "true") // JDBC's default, which the Go driver does not share
	}
	if isJDBC && t.parameters.Get("encrypt") == "false" && !t.parameters.Has("trustservercertificate") {
		t.parameters.Set("trustservercertificate", "true") // JDBC then encrypts the login alone, unchecked
	}
	return t, err
}

// parseSQLServerProperties reads //host\instance:port;name=value;name={va;lue}.
func parseSQLServerProperties(text string) (*target, error) {
	malformed := errors.New("it is not of the form jdbc:sqlserver://host:port;name=value; put a value that holds a semicolon in braces")
	head := regexp.MustCompile(`^//([\w.-]*|\[[\w:]+\])(?:\\([\w$]+))?(?::(\d+))?(?:;|$)`).FindStringSubmatch(text)
	if head == nil {
		return nil, malformed
	}
	t := &target{dialect: &sqlServer, name: head[2], parameters: url.Values{}}
	property := regexp.MustCompile(`^\s*(\w+)\s*=\s*(?:\{((?:[^}]|\}\})*)\}\s*|([^;]*))(?:;|$)`)
	for rest := text[len(head[0]):]; strings.Trim(rest, "; ") != ""; {
		groups := property.FindStringSubmatch(rest)
		if groups == nil {
			return nil, malformed
		}
		t.parameters.Add(groups[1], strings.ReplaceAll(groups[2], "}}", "}")+strings.TrimSpace(groups[3]))
		rest = rest[len(groups[0]):]
	}
	t.host, t.user, t.password = cmp.Or(t.take("serverName"), head[1], "localhost"), cmp.Or(t.take("user"), t.take("userName")), t.take("password")
	t.hasPasswordParameter = t.password != ""
	if port := cmp.Or(t.take("portNumber"), t.take("port"), head[3]); port != "" {
		t.host += ":" + port
	}
	return t, nil
}

func sqlServerURL(t target) string {
	instance, name, found := strings.Cut(t.name, `\`)
	if !found {
		instance, name = "", instance
	}
	t.parameters = maps.Clone(t.parameters)
	t.parameters.Set("database", name)
	return t.url("sqlserver", instance)
}

func connectSQLServer(d *Database) (driver.Connector, error) {
	return mssql.NewConnector(sqlServerURL(*d.target))
}

func diagnoseSQLServer(err error) (fault, string) {
	refusal, ok := errors.AsType[mssql.Error](err)
	switch {
	case !ok:
		return "", ""
	case refusal.Number == 18456:
		return badCredentials, refusal.Message
	case refusal.Number == 4060 || refusal.Number == 4063:
		return badDatabase, refusal.Message
	case refusal.Class == 11 || 14 <= refusal.Class && refusal.Class <= 16: // those that a user can correct
		return badStatement, refusal.Message
	}
	return "", refusal.Message
}
