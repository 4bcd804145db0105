package database

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/microsoft/go-mssqldb/msdsn"

	"github.com/numastash/numastash/pkg/lang/timefmt"
)

func TestConnectionStrings(t *testing.T) {
	for text, want := range map[string]string{
		"jdbc:postgresql://db:5432/shop?user=ann&password=p%26w&currentSchema=eu": "PostgreSQL db:5432/shop (eu)|ann|p&w|search_path=eu",
		"JDBC:postgresql://a:1,b:2/shop?ssl=true":                                 "PostgreSQL a:1,b:2/shop|||sslmode=verify-full",
		"jdbc:postgresql:shop":                                                    "PostgreSQL localhost/shop|||",
		"postgres://ann:p%40w@db/shop?sslmode=require":                            "PostgreSQL db/shop|ann|p@w|sslmode=require",
		"jdbc:mysql://db/shop?useUnicode=true&characterEncoding=UTF-8":            "MySQL db/shop|||",
		"jdbc:sqlserver://db:1433;databaseName=shop;user=ann;password={a;}}b};":   "SQL Server db:1433/shop|ann|a;}b|encrypt=true",
		`jdbc:sqlserver://db\east;database=shop`:                                  `SQL Server db/east\shop|||encrypt=true`,
		"sqlserver://ann:pw@db?database=shop&encrypt=strict":                      "SQL Server db/shop|ann|pw|encrypt=strict",
		"jdbc:oracle:thin:ann/p@w@//db:1522/shop.example":                         "Oracle db:1522/shop.example|ann|p@w|",
		"jdbc:oracle:thin:@db:1521:XE":                                            "Oracle db:1521/ (XE)|||SID=XE",
		"jdbc:oracle:thin:@tcps://db/shop?wallet_location=w":                      "Oracle db:1521/shop|||SSL=true&WALLET=w",
		"jdbc:sqlite:my data/shop.db":                                             "SQLite my data/shop.db|||",
		"sqlite:///var/shop.db":                                                   "SQLite /var/shop.db|||",
	} {
		target, err := parseTarget(text)
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := fmt.Sprintf("%s|%s|%s|%s", &Database{target: target}, target.user, target.password, target.parameters.Encode()); got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}

func TestRefusedConnectionStrings(t *testing.T) {
	for text, want := range map[string]string{
		"jdbc:postgresql://h/x;password=hunter2":                  "not of the form",
		"jdbc:postgresql:x;secret=hunter2":                        "not of the form",
		"jdbc:mysql://h;password=hunter2/x":                       "not of the form",
		"mysql://h/x&password=hunter2":                            "not of the form",
		"postgres://h/x?password:hunter2":                         "not of the form",
		"postgres://h/x?password=a&hunter2":                       "not of the form",
		"jdbc:postgresql://h/x?password=a&hunter2=b":              "a parameter is not supported",
		"jdbc:sqlserver://h;password=a;hunter2=b":                 "a parameter is not supported",
		"postgres://h/x?user=ann,password=hunter2":                "inside another part",
		"jdbc:postgresql://h/x?currentSchema=eu?password=hunter2": "inside another part",
		"jdbc:sqlserver://h;databaseName=x pwd=hunter2":           "inside another part",
		"jdbc:sqlite:shop.db;password=hunter2":                    "inside another part",
		"jdbc:db2://db/shop":                                      "must start with",
		"ann:hunter2@tcp(db)/shop":                                "must start with",
		"postgres://ann:1/hunter2@db/shop":                        "special characters",
		"postgres://ann:1?hunter2@db/shop":                        "special characters",
		"postgres://ann:hunter2%@db/shop":                         "special characters",
		"jdbc:postgresql://db/shop?sslfactory=hunter2":            "sslfactory is not supported",
		"jdbc:postgresql://db/shop?ssl=true&sslmode=prefer":       "asks for TLS",
		"jdbc:postgresql://db/shop?sslmod=require":                "did you mean sslmode",
		"jdbc:mysql://db/shop?serverTimezone=UTC":                 "use TIMEZONE",
		"jdbc:mysql://db/shop?useSSL=yes":                         "useSSL can only be true, false",
		"jdbc:mysql://db/shop?useSSL=false&usessl=true":           "twice",
		"jdbc:mysql://db/shop?trustCertificateKeyStoreUrl=x":      "trustCertificateKeyStoreUrl is not",
		"jdbc:sqlserver://db;password=a;hunter2":                  "in braces",
		"jdbc:sqlserver://db;integratedSecurity=true":             "integratedSecurity can only be false",
		"sqlserver://db?encrpyt=true":                             "did you mean encrypt",
		"oracle://db/shop?SSL=ture":                               "SSL can only be",
		"jdbc:oracle:thin:ann/hunter2@(DESCRIPTION=(ADDRESS))":    "not of the form",
		"jdbc:sqlite:shop.db?date_class=TEXT":                     "date_class is not",
	} {
		if _, err := parseTarget(text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gives %v, want %s", text, err, want)
		}
	}
}

func mustParse(t *testing.T, text string) *target {
	t.Helper()
	target, err := parseTarget(text)
	if err != nil {
		t.Fatal(err)
	}
	return target
}

func TestTLSNeverWeakens(t *testing.T) {
	for text, want := range map[string]tlsLevel{
		"mysql://db/":              tlsPreferred,
		"mysql://db/?useSSL=false": tlsOff,
		"mysql://db/?useSSL=true":  tlsRequired,
		"mysql://db/?useSSL=true&verifyServerCertificate=true": tlsVerifyCA,
		"mysql://db/?useSSL=false&sslMode=VERIFY_IDENTITY":     tlsVerifyName,
		"mysql://db/?serverSslCert=ca.pem":                     tlsVerifyCA,
		"mariadb://db/?useSsl=true":                            tlsVerifyName,
		"mariadb://db/?useSsl=true&sslMode=trust":              tlsRequired,
	} {
		if got := mysqlTLS(mustParse(t, "jdbc:"+text).parameters); got != want {
			t.Errorf("%s has the level %d, want %d", text, got, want)
		}
	}
	ms, err := msdsn.Parse(sqlServerURL(*mustParse(t, `jdbc:sqlserver://db\east;databaseName=my shop;user=ann;password={a;@/b}`)))
	if err != nil || ms.Encryption != msdsn.EncryptionRequired || ms.TLSConfig.InsecureSkipVerify || ms.Instance != "east" || ms.Database != "my shop" || ms.Password != "a;@/b" {
		t.Errorf("SQL Server's driver reads %+v, %v", ms, err)
	}
}

func in(d *dialect) *Database {
	return &Database{target: &target{dialect: d}, zone: time.UTC}
}

func TestStatements(t *testing.T) {
	for _, c := range []struct {
		*dialect
		text, want, limit string
	}{
		{&postgres, "a > :V::int OR b>:v; -- :v", "a > $1::int OR b>$2", ""},
		{&postgres, `x::v, :vv, ':v''s', ":v", E'\':v', '\', :v`, `x::v, :vv, ':v''s', ":v", E'\':v', '\', $1`, ""},
		{&postgres, "$$:v$$ $a$ $$ :v $a$ /* /* */ :v */ a$b$ :v", "$$:v$$ $a$ $$ :v $a$ /* /* */ :v */ a$b$ $1", ""},
		{&postgres, "SELECT * FROM (SELECT * FROM o WHERE id > 1 LIMIT 1) x", "", "LIMIT"},
		{&postgres, "SELECT * FROM a, ((SELECT * FROM o LIMIT 1)) x", "", "LIMIT"},
		{&postgres, "WITH x AS (SELECT * FROM o FETCH FIRST ROW ONLY) SELECT * FROM x", "", "FETCH"},
		{&postgres, "SELECT * FROM o WHERE id IN (SELECT id FROM o LIMIT 9)", "", "LIMIT"},
		{&sqlite, "SELECT * FROM o WHERE id = (SELECT id FROM o WHERE (id > :v) LIMIT 1)", "SELECT * FROM o WHERE id = (SELECT id FROM o WHERE (id > ?) LIMIT 1)", "LIMIT"},
		{&postgres, "SELECT a, (SELECT 1 FROM (SELECT 1 LIMIT 1) y) FROM o, LATERAL (SELECT 1 LIMIT 1) x", "", ""},
		{&postgres, "SELECT (SELECT 1 LIMIT 1), t.limit, 'LIMIT', 2 AS offset", "", ""},
		{&postgres, "SELECT 1 limit 5", "", "LIMIT"},
		{&mysql, "'\\':v' `:v` # it's :v\n 1--:v /* /* */ :v", "'\\':v' `:v` # it's :v\n 1--? /* /* */ ?", ""},
		{&sqlServer, "SELECT TOP 5 [a]]:v], :v", "SELECT TOP 5 [a]]:v], @p1", "TOP"},
		{&oracle, "q'[it's :v]' :v :v", "q'[it's :v]' :1 :2", ""},
		{&sqlite, "[:v] -- it's\n:v", "[:v] -- it's\n?", ""},
	} {
		if c.want == "" {
			c.want = c.text
		}
		if s, err := in(c.dialect).Parse(c.text, "v"); err != nil || s.text != c.want || s.Limit != c.limit {
			t.Errorf("%s: %s gives %+v, %v", c.product, c.text, s, err)
		}
	}
	for _, text := range []string{"'a", "a /* b", "$a$ b", "; -- c"} {
		if _, err := in(&postgres).Parse(text); err == nil {
			t.Errorf("%s is accepted", text)
		}
	}
}

func TestAskingForNulls(t *testing.T) {
	for text, want := range map[string]string{
		"WHERE at > :v": "WHERE at IS NULL ",
		`WHERE a = 1 AND t."at">=:V::date AND b > 2 ORDER BY 1`: `WHERE a = 1 AND t."at" IS NULL  AND b > 2 ORDER BY 1`,
		"WHERE (a > f(:v, 1) - 1 OR /* > */ b > :v); -- c > :v": "WHERE (a IS NULL  OR /* > */ b IS NULL ); -- c > :v",
		"WHERE coalesce(a, b) > :v":                             "",
		"WHERE a + b > :v":                                      "",
		"WHERE NOT a > :v":                                      "",
		"WHERE a <> :v AND b > ':v'":                            "",
	} {
		if got, found := in(&postgres).AskingForNulls(text, "v"); found != (want != "") || found && got != want {
			t.Errorf("%s gives %q, %v", text, got, found)
		}
	}
}

func TestSubqueryInSQLServer(t *testing.T) {
	s, _ := in(&sqlServer).Parse("WITH a AS (SELECT 1 n) SELECT n FROM a ORDER BY n;")
	if got, want := sqlServer.selectFrom(s, "*"), "WITH a AS (SELECT 1 n) SELECT * FROM (SELECT n FROM a ORDER BY n OFFSET 0 ROWS) q"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("SELECT $a$ $a$, q'[]', E'\\'' /* */ -- \n :v")
	f.Add("jdbc:sqlserver://db;a={b}")
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = parseTarget(text)
		for _, d := range []*dialect{&postgres, &mysql, &sqlServer, &oracle, &sqlite} {
			_, _ = in(d).AskingForNulls(text, "v")
			_ = in(d).appendArray(nil, Binary, text)
			if s, err := in(d).Parse(text); err == nil && !strings.HasPrefix(text, s.text) {
				t.Errorf("%s changes %q to %q", d.product, text, s.text)
			}
		}
	})
}

// These are the values that the drivers without a test server give.
func TestValues(t *testing.T) {
	berlin, _ := timefmt.LoadZone("Europe/Berlin")
	for _, c := range []struct {
		*dialect
		typeName string
		value    any
		want     string
	}{
		{&sqlServer, "DECIMAL", []byte("-0.10"), `-0.10`},
		{&sqlServer, "UNIQUEIDENTIFIER", []byte{3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15}, `"00010203-0405-0607-0809-0a0b0c0d0e0f"`},
		{&sqlServer, "TIME", time.Date(1, 1, 1, 9, 30, 0, 5e8, time.UTC), `"09:30:00.5"`},
		{&sqlServer, "DATETIME2", time.Date(2025, 3, 30, 2, 30, 0, 0, time.UTC), `"2025-03-30T01:30:00.000Z"`},
		{&sqlServer, "DATETIME2", time.Date(2025, 3, 30, 3, 30, 0, 0, time.UTC), `"2025-03-30T01:30:00.000Z"`},
		{&sqlServer, "DATETIME2", time.Date(2025, 10, 26, 2, 30, 0, 0, time.UTC), `"2025-10-26T00:30:00.000Z"`},
		{&oracle, "NUMBER", "12345678901234567890123", `12345678901234567890123`},
		{&oracle, "DATE", time.Date(2025, 1, 1, 9, 0, 0, 0, time.FixedZone("", -3600)), `"2025-01-01T08:00:00.000Z"`},
		{&oracle, "TimeStampTZ_DTY", time.Date(2025, 1, 1, 9, 0, 0, 0, time.FixedZone("", -3600)), `"2025-01-01T10:00:00.000Z"`},
	} {
		d := in(c.dialect)
		d.zone = berlin
		if got := d.AppendJSON(nil, d.newColumn("", c.typeName).Kind, c.value); string(got) != c.want {
			t.Errorf("%s %s gives %s, want %s", c.product, c.typeName, got, c.want)
		}
	}
}

func TestOracleNeedsItsBuildTag(t *testing.T) {
	_, err := Settings{ConnectionString: "oracle://ann:pw@127.0.0.1/shop"}.New(func(string) {})
	if hasOracle && err != nil || !hasOracle && !strings.Contains(fmt.Sprint(err), "-tags oracle") {
		t.Errorf("got %v", err)
	}
}
