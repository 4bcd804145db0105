package database

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"

	goora "github.com/sijms/go-ora/v2"
	"github.com/sijms/go-ora/v2/network"
)

var oracle = dialect{
	product: "Oracle", connector: connectOracle, diagnose: diagnoseOracle, judge: judgeOracle,
	opaque:      lazyOpaque(standardOpaque),
	placeholder: func(number int) string { return ":" + strconv.Itoa(number) },
	quotes:      `""`, limit: "FETCH FIRST %d ROWS ONLY", limitWords: []string{"FETCH", "ROWNUM"},
	bindTime: func(clock time.Time, column Kind) driver.Value {
		if column == Instant {
			return goora.TimeStampTZ(clock)
		}
		return goora.TimeStamp(clock)
	},
	kinds: kindsOf(map[Kind]string{
		Number: "NUMBER IBDOUBLE BDOUBLE", Single: "IBFLOAT BFLOAT", Binary: "RAW LONGRAW LONGVARRAW OCIBLOBLOCATOR",
		LocalTime: "DATE TIMESTAMP TIMESTAMPDTY", Instant: "TIMESTAMPTZ TIMESTAMPTZ_DTY TIMESTAMPELTZ TIMESTAMPLTZ_DTY",
	}),
}

// The driver ignores what it does not know, and reads a misspelt true as false.
var oracleParameters = map[string]parameter{
	"SID":             {"SID", ""},
	"SSL":             {"SSL", "true false"},
	"SSL VERIFY":      {"SSL VERIFY", "true false"},
	"WALLET":          {"WALLET", ""},
	"wallet_location": {"WALLET", ""},
	"WALLET PASSWORD": {"WALLET PASSWORD", ""},
	"ENCRYPTION":      {"ENCRYPTION", "accepted rejected requested required"},
	"DATA INTEGRITY":  {"DATA INTEGRITY", "accepted rejected requested required"},
	"PREFETCH_ROWS":   {"PREFETCH_ROWS", ""},
}

func parseOracle(text string, isJDBC bool) (*target, error) {
	var user, password, protocol, sid string
	if isJDBC {
		groups := regexp.MustCompile(`(?i)^thin:(?:([^/]+)/(.*))?@(?:(tcps?):)?(?://)?([\w.-]+(?::\d+)?)(?::([\w$]+)|(/[\w.$-]+))(\?.*)?$`).FindStringSubmatch(text)
		if groups == nil {
			return nil, errors.New("it is not of the form jdbc:oracle:thin:@//host:port/service, @tcps://host:port/service or @host:port:SID")
		}
		user, password, protocol, sid = groups[1], strings.Trim(groups[2], `"`), groups[3], groups[5]
		text = "//" + groups[4] + groups[6] + groups[7]
	}
	t, err := parseURL(&oracle, text)
	if err != nil {
		return nil, err
	}
	if t.user, t.password = cmp.Or(t.user, user), cmp.Or(t.password, password); !strings.Contains(t.host, ":") {
		t.host += ":1521"
	}
	if sid != "" {
		t.parameters.Add("SID", sid)
	}
	if strings.EqualFold(protocol, "tcps") {
		t.parameters.Add("SSL", "true")
	}
	return t, t.translate(oracleParameters)
}

func connectOracle(d *Database) (driver.Connector, error) {
	return oracleConnector{goora.NewConnector(d.url("oracle", d.name))}, nil
}

type oracleConnector struct{ driver.Connector }

func (c oracleConnector) Connect(ctx context.Context) (driver.Conn, error) {
	connection, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return oracleConnection{connection.(*goora.Connection)}, nil
}

type oracleConnection struct{ *goora.Connection }

// CheckNamedValue takes every argument as it is. The driver's own leaves a [goora.TimeStamp] to database/sql, which refuses it.
func (oracleConnection) CheckNamedValue(*driver.NamedValue) error {
	return nil
}

func diagnoseOracle(err error) (fault, string) {
	refusal, ok := errors.AsType[*network.OracleError](err)
	switch {
	case !ok:
		return "", ""
	case refusal.ErrCode == 1017 || refusal.ErrCode == 28000:
		return badCredentials, ""
	case refusal.ErrCode == 12505 || refusal.ErrCode == 12514:
		return badDatabase, ""
	case 900 <= refusal.ErrCode && refusal.ErrCode <= 999:
		return badStatement, ""
	}
	return "", ""
}
