//go:build !oracle

package database

import (
	"database/sql/driver"
	"time"
)

// [Settings.New] then refuses Oracle, so nothing is bound for it.
const hasOracle = false

func connectOracle(*Database) (driver.Connector, error) { return nil, errNoOracle }
func bindOracleTime(time.Time, Kind) driver.Value       { return nil }
func bindOracleNumber(string) driver.Value              { return nil }
func oracleCode(error) int                              { return 0 }
