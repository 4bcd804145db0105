package testserver

import (
	"crypto/rand"
	"database/sql"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/client/database"
	"github.com/numastash/numastash/pkg/config"
)

// The products that [NewSQL] knows.
const (
	SQLite     = "SQLite"
	PostgreSQL = "PostgreSQL"
	MariaDB    = "MariaDB"
	MySQL      = "MySQL"
)

// SQLProducts is all of them.
var SQLProducts = []string{SQLite, PostgreSQL, MariaDB, MySQL}

var sqlVariables = map[string]string{PostgreSQL: "TEST_POSTGRES_URL", MariaDB: "TEST_MARIADB_URL", MySQL: "TEST_MYSQL_URL"}

// SQL is a new, empty database: a SQLite file, or one on the server at TEST_POSTGRES_URL, TEST_MARIADB_URL or TEST_MYSQL_URL.
type SQL struct {
	// Gate does nothing for SQLite.
	Gate
	Product string
	// URL leads through the gate, and holds the credentials.
	URL string
	// DB goes round the gate.
	DB *sql.DB

	tb testing.TB
}

// HasSQL reports whether there is a server of a product.
func HasSQL(product string) bool {
	return product == SQLite || os.Getenv(sqlVariables[product]) != ""
}

// EachSQL runs a parallel subtest for each product.
func EachSQL(t *testing.T, test func(*testing.T, *SQL)) {
	for _, product := range SQLProducts {
		t.Run(product, func(t *testing.T) {
			t.Parallel()
			test(t, NewSQL(t, product))
		})
	}
}

// NewSQL makes the database, or skips the test if there is no such server.
func NewSQL(tb testing.TB, product string) *SQL {
	tb.Helper()
	s := &SQL{Product: product, tb: tb}
	if !HasSQL(product) {
		tb.Skipf("%s is not set, so there is no %s", sqlVariables[product], product)
	} else if product == SQLite {
		s.URL = "sqlite:" + filepath.Join(tb.TempDir(), "test.db")
		s.DB = s.open(s.URL)
		s.Exec("PRAGMA journal_mode = WAL") // so that a reader holds up no writer
		return s
	}
	server, err := url.Parse(os.Getenv(sqlVariables[product]))
	s.check(err)
	admin, name := s.open(server.String()), "test_"+strings.ToLower(rand.Text()[:12])
	_, err = admin.Exec("CREATE DATABASE " + name)
	s.check(err)
	tb.Cleanup(func() {
		_, err := admin.Exec("DROP DATABASE " + name + map[string]string{PostgreSQL: " WITH (FORCE)"}[product])
		s.check(err)
	})
	server.Path = "/" + name
	s.DB = s.open(server.String())
	listener := s.Listen(tb)
	go forward(listener, server.Host)
	server.Host = listener.Addr().String()
	s.URL = server.String()
	return s
}

// SpeaksMySQL is true for MariaDB too.
func (s *SQL) SpeaksMySQL() bool {
	return s.Product == MySQL || s.Product == MariaDB
}

func (s *SQL) open(address string) *sql.DB {
	s.tb.Helper()
	db, err := database.Settings{ConnectionString: config.Secret(address)}.New(func(string) {})
	s.check(err)
	s.tb.Cleanup(db.Close)
	pool, err := db.Pool(s.tb.Context())
	s.check(err)
	return pool
}

func forward(listener net.Listener, address string) {
	pipe := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // however it ends, both ends see that
		_, _ = to.Close(), from.Close()
	}
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		if server, err := net.Dial("tcp", address); err != nil {
			_ = client.Close()
		} else {
			go pipe(server, client)
			go pipe(client, server)
		}
	}
}

// Exec runs statements. DATETIME in them becomes PostgreSQL's name for a time without a zone.
func (s *SQL) Exec(statements ...string) {
	s.tb.Helper()
	for _, statement := range statements {
		if s.Product == PostgreSQL {
			statement = strings.ReplaceAll(statement, "DATETIME", "TIMESTAMP")
		}
		_, err := s.DB.Exec(statement)
		s.check(err)
	}
}

// Texts returns the values of a query with one column.
func (s *SQL) Texts(query string) (texts []string) {
	s.tb.Helper()
	rows, err := s.DB.Query(query)
	s.check(err)
	for rows.Next() {
		var text string
		s.check(rows.Scan(&text))
		texts = append(texts, text)
	}
	s.check(rows.Err())
	return texts
}

// Series returns a table, for a FROM, whose column n counts from one number up to another.
func (s *SQL) Series(from, through int) string {
	if s.Product == MySQL { // whose recursion ends at a depth of 1,000
		const thousand = "(WITH RECURSIVE c(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM c WHERE n < %d) SELECT n FROM c)"
		return fmt.Sprintf("(SELECT %d + 1000 * a.n + b.n AS n FROM "+thousand+" a, "+thousand+" b HAVING n <= %d ORDER BY 1) series", from, (through-from)/1000, 999, through)
	}
	return fmt.Sprintf(map[string]string{
		SQLite:     "(WITH RECURSIVE c(n) AS (SELECT %d UNION ALL SELECT n + 1 FROM c WHERE n < %d) SELECT n FROM c) series",
		PostgreSQL: "generate_series(%d, %d) n",
		MariaDB:    "(SELECT CAST(seq AS SIGNED) AS n FROM seq_%d_to_%d) series",
	}[s.Product], from, through)
}

func (s *SQL) check(err error) {
	s.tb.Helper()
	if err != nil {
		s.tb.Fatal(err)
	}
}
