//go:build oracle

package database

import (
	"context"
	"database/sql/driver"
	"errors"
	"time"

	goora "github.com/sijms/go-ora/v2"
	"github.com/sijms/go-ora/v2/network"
)

// The driver is a fifth of the binary, so only this file imports it.
const hasOracle = true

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

func bindOracleTime(clock time.Time, column Kind) driver.Value {
	if column == Instant {
		return goora.TimeStampTZ(clock)
	}
	return goora.TimeStamp(clock)
}

func bindOracleNumber(text string) driver.Value {
	encoded, err := goora.NewNumberFromString(text)
	if err != nil {
		return text
	}
	return encoded
}

// oracleCode returns the number of an ORA- error, or 0.
func oracleCode(err error) int {
	if e, ok := errors.AsType[*network.OracleError](err); ok {
		return e.ErrCode
	}
	return 0
}
