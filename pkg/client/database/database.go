// Package database is what the nodes that speak SQL share: connection strings, statements with
// named parameters, and the values of rows. It hides how the five drivers differ.
package database

import (
	"cmp"
	"context"
	"crypto/tls"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/lang/timefmt"
	"github.com/numastash/numastash/pkg/retry"
)

// Settings are the options of a connection.
type Settings struct {
	ConnectionString config.Secret `required:"true" desc:"The database, as jdbc:postgresql://host:5432/name or as the driver's URL."`
	User             string        `desc:"The user, in place of one in the connection string."`
	Password         config.Secret `desc:"The password, in place of one in the connection string."`
	Timezone         timefmt.Zone  `default:"UTC" desc:"The zone of times that the database stores without one."`
	QueryTimeout     time.Duration `default:"30m" unit:"s" desc:"How long a query may wait for its first or next row, before it is tried again. 0 is without end."`
}

// Database is a checked connection string. It connects when it is first used.
type Database struct {
	// ReadOnly keeps SQLite from making or changing its file.
	ReadOnly bool
	// MustExist keeps SQLite from making its file.
	MustExist bool
	// Connections is how many stay open between statements; 0 for a few.
	Connections int

	*target
	zone         *time.Location
	queryTimeout time.Duration

	mu   sync.Mutex
	pool *sql.DB

	typeNames sync.Map // by PostgreSQL's numbers for them
}

// New checks the settings. It has the passwords in the connection string hidden.
func (s Settings) New(hide func(password string)) (*Database, error) {
	t, err := parseTarget(strings.TrimSpace(string(s.ConnectionString)))
	if err != nil {
		return nil, config.Wrong("CONNECTION_STRING", err)
	}
	hide(t.password)
	for name := range t.parameters {
		if strings.Contains(strings.ToLower(name), "password") {
			hide(t.parameters.Get(name))
		}
	}
	if t.dialect == &oracle && !hasOracle {
		return nil, config.Wrong("CONNECTION_STRING", errNoOracle)
	}
	if t.dialect == &sqlite && (s.User != "" || s.Password != "") {
		return nil, config.Wrongf("USER", "SQLite has no users or passwords")
	}
	t.user, t.password = cmp.Or(s.User, t.user), cmp.Or(string(s.Password), t.password)
	return &Database{target: t, zone: cmp.Or(s.Timezone.Location, time.UTC), queryTimeout: cmp.Or(s.QueryTimeout, math.MaxInt64)}, nil
}

// String names the database, without credentials. Stored checkpoints depend on it.
func (d *Database) String() string {
	name := d.name
	if d.host != "" {
		name = d.host + "/" + name
	}
	for _, parameter := range [...]string{"SID", "search_path"} {
		if d.parameters.Has(parameter) {
			name += " (" + d.parameters.Get(parameter) + ")"
		}
	}
	return d.product + " " + name
}

// Close ends the connection. The next use makes another.
func (d *Database) Close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.pool != nil {
		_ = d.pool.Close() // nothing waits to be written
		d.pool = nil
	}
}

// Pool connects if need be, and returns the driver's handle.
func (d *Database) Pool(ctx context.Context) (*sql.DB, error) {
	pool, err := d.open()
	if err != nil {
		return nil, retry.Misconfigured(fmt.Errorf("%s: %w", d, err))
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(d.connectTimeout, 15*time.Second))
	defer cancel()
	if err := pool.PingContext(ctx); err != nil {
		return nil, d.describeError(err) // whatever its code, it is no row's fault
	}
	return pool, nil
}

func (d *Database) open() (*sql.DB, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.pool == nil {
		connector, err := d.connector(d)
		if err != nil {
			return nil, err
		}
		d.pool = sql.OpenDB(connector)
		d.pool.SetMaxIdleConns(max(d.Connections, 2))
	}
	return d.pool, nil
}

// TakesOneWriter reports whether statements that change data should take turns.
func (d *Database) TakesOneWriter() bool {
	return d.dialect == &sqlite
}

// fault is what a server's error says of our settings. An outage has none.
type fault string

const (
	badCredentials fault = "the credentials are refused"
	badDatabase    fault = "the database cannot be opened"
	badStatement   fault = "the statement is refused"
	badConnection  fault = "the connection's settings do not suit the server"
)

// describeError puts a driver's error into one line, and marks it if wrong settings would cause it.
func (d *Database) describeError(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	cause, detail := d.diagnose(err)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		cause = badConnection
	}
	if strings.Contains(err.Error(), "x509: negative serial number") { // in a binary whose go.mod lacks our godebug line
		cause, detail = badConnection, "its certificate has a negative serial number; set GODEBUG=x509negativeserial=1"
	}
	detail = strings.Join(strings.Fields(cmp.Or(detail, err.Error())), " ")
	if cause == "" {
		return fmt.Errorf("%s: %s", d, detail)
	}
	return retry.Misconfigured(fmt.Errorf("%s: %s: %s", d, cause, detail))
}

// faultOfState reads the standard SQLSTATE.
func faultOfState(state string) fault {
	switch state[:min(2, len(state))] {
	case "28":
		return badCredentials
	case "3D":
		return badDatabase
	case "0A", "21", "22", "3F", "42":
		return badStatement
	}
	return ""
}
