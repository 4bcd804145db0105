package database

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"
)

var oracle = dialect{
	product: "Oracle", connector: connectOracle, diagnose: diagnoseOracle, classify: classifyOracle,
	opaque:      lazyOpaque(standardOpaque),
	placeholder: func(number int) string { return ":" + strconv.Itoa(number) },
	quotes:      `""`, limit: "FETCH FIRST %d ROWS ONLY", limitWords: []string{"FETCH", "ROWNUM"},
	bindTime: bindOracleTime,
	kinds: kindsOf(map[Kind]string{
		Number: "NUMBER IBDOUBLE BDOUBLE", Single: "IBFLOAT BFLOAT", Binary: "RAW LONGRAW LONGVARRAW OCIBLOBLOCATOR",
		LocalTime: "DATE TIMESTAMP TIMESTAMPDTY", Instant: "TIMESTAMPTZ TIMESTAMPTZ_DTY TIMESTAMPELTZ TIMESTAMPLTZ_DTY",
	}),
}

var errNoOracle = errors.New("this binary has no driver for Oracle; build it with -tags oracle")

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
	t.user, t.password = cmp.Or(t.user, user), cmp.Or(t.password, password)
	if !strings.Contains(t.host, ":") {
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

func diagnoseOracle(err error) (fault, string) {
	switch code := oracleCode(err); {
	case code == 1017 || code == 28000:
		return badCredentials, ""
	case code == 12505 || code == 12514:
		return badDatabase, ""
	case 900 <= code && code <= 999:
		return badStatement, ""
	}
	return "", ""
}
