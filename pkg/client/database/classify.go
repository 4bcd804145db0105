package database

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"

	gomysql "github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/pgconn"
	mssql "github.com/microsoft/go-mssqldb"
	modernc "modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// What an error may be, for [errors.Is]. All else, such as an outage, a deadlock or a missing permission, may pass.
var (
	// ErrRefused says that the database will never take one of a statement's values.
	ErrRefused = errors.New("a value is refused")
	// ErrDuplicate is the [ErrRefused] of a unique key.
	ErrDuplicate = errors.New("the key is taken")
	// ErrNoTable says that a table is not there, and never that it is forbidden.
	ErrNoTable = errors.New("there is no such table")
	// ErrUnlisted is a server's answer that may be about a statement's values or not. See [Database.Attribute].
	ErrUnlisted = errors.New("the cause is not known")
	// ErrGenerated is the [ErrUnlisted] of a value for a column that the database fills itself.
	ErrGenerated = errors.New("the column is generated")
	// ErrInDoubt says that a transaction may have been committed.
	ErrInDoubt = errors.New("the commit got no answer")
)

type classified struct {
	error
	class error // one of those errors, or nil
}

func (c classified) Unwrap() error { return c.error }

func (c classified) Is(target error) bool {
	return c.class == target || c.class == ErrDuplicate && target == ErrRefused || c.class == ErrGenerated && target == ErrUnlisted
}

// explain describes a statement's error, and gives it its class.
func (d *Database) explain(err error) error {
	if err == nil {
		return nil
	}
	return classified{d.describeError(err), d.classify(err)}
}

// classOf takes for unlisted a server's answer that is not known to be about something other than the values: a lock,
// a lack of space or memory, a permission, a shutdown. Those may well meet one row twice, and spare another.
func classOf(isDuplicate, isRefused, lacksTable, isUnlisted bool) error {
	switch {
	case isDuplicate:
		return ErrDuplicate
	case isRefused:
		return ErrRefused
	case lacksTable:
		return ErrNoTable
	case isUnlisted:
		return ErrUnlisted
	}
	return nil
}

// isOfValues reads the standard SQLSTATE: too many rows, bad data, a constraint, a view's check, or a trigger's own error.
func isOfValues(state string) bool {
	return hasClass(state, "21 22 23 44 45")
}

func classifyPostgres(err error) error {
	e, ok := errors.AsType[*pgconn.PgError](err)
	if _, connecting := errors.AsType[*pgconn.ConnectError](err); !ok || connecting {
		return nil
	}
	if e.Code == "428C9" {
		return ErrGenerated
	}
	const raised, tooLarge, tooDeep, denied, noTable = "P0001", "54000", "54001", "42501", "42P01"
	isTooLarge := e.Code == tooDeep || e.Code == tooLarge && !strings.Contains(e.Message, "wraparound")
	// Some types, such as tsvector and jsonpath, call a bad value a syntax error.
	isBadValue := e.Code == "42601" && (strings.Contains(e.Where, "portal parameter $") || strings.HasPrefix(e.File, "tsquery") || strings.HasPrefix(e.File, "tsvector"))
	isUnlisted := !hasClass(e.Code, "08 25 28 3D 40 53 54 55 57 58 72 HV") && e.Code != denied && e.Code != noTable
	return classOf(e.Code == "23505", isOfValues(e.Code) || isBadValue || e.Code == raised || isTooLarge, false, isUnlisted)
}

func classifyMySQL(err error) error {
	e, ok := errors.AsType[*gomysql.MySQLError](err)
	if !ok {
		return classOf(false, errors.Is(err, gomysql.ErrPktTooLarge), false, false)
	}
	if e.Number == 3105 || e.Number == 1906 { // MySQL's and MariaDB's
		return ErrGenerated
	}
	const ambiguousColumn, wrongValueCount = 1052, 1136 // the statement's faults, under a value's state
	isRefused := isOfValues(string(e.SQLState[:])) && e.Number != ambiguousColumn && e.Number != wrongValueCount ||
		// Too long a row, a value cut short, no default, a wrong value, a view's check, no partition, a check.
		slices.Contains([]uint16{1118, 1265, 1364, 1366, 1369, 1526, 3819}, e.Number) || strings.Contains(e.Message, "max_allowed_packet") ||
		// A value that an index on an expression, or on the items of an array, cannot hold.
		e.Number == 3751 || e.Number == 3752 || 3903 <= e.Number && e.Number <= 3908 ||
		// A bad regular expression or JSON path, or a text that its column's character set lacks.
		slices.Contains([]uint16{1139, 3143, 3988}, e.Number) || 3685 <= e.Number && e.Number <= 3700 ||
		slices.Contains([]uint16{1267, 1270}, e.Number) && strings.Contains(e.Message, "COERCIBLE")
	isUnlisted := !hasClass(string(e.SQLState[:]), "08 25 28 3D 40 70") && !slices.Contains(mysqlStateErrors, e.Number)
	// An unknown database or table, or a name that none can have.
	return classOf(e.Number == 1062, isRefused, slices.Contains([]uint16{1049, 1146, 1059, 1102, 1103, 1300}, e.Number), isUnlisted)
}

func classifySQLite(err error) error {
	e, ok := errors.AsType[*modernc.Error](err)
	if !ok {
		return nil
	}
	says := func(text string) bool { return e.Code() == sqlite3.SQLITE_ERROR && strings.Contains(e.Error(), text) }
	if says("generated column") {
		return ErrGenerated
	}
	return classOf(e.Code() == sqlite3.SQLITE_CONSTRAINT_UNIQUE || e.Code() == sqlite3.SQLITE_CONSTRAINT_PRIMARYKEY,
		slices.Contains([]int{sqlite3.SQLITE_CONSTRAINT, sqlite3.SQLITE_MISMATCH, sqlite3.SQLITE_TOOBIG}, e.Code()&0xff) ||
			slices.ContainsFunc([]string{"malformed JSON", "JSON path", "integer overflow", "fts5: syntax error", "unterminated string", "pattern too complex"}, says),
		says("no such table"), e.Code() == sqlite3.SQLITE_ERROR)
}

func classifySQLServer(err error) error {
	e, ok := errors.AsType[mssql.Error](err)
	if !ok {
		return nil
	}
	all := append([]mssql.Error{e}, e.All...) // the last may only say that the statement has ended
	has := func(numbers ...int32) bool {
		return slices.ContainsFunc(all, func(e mssql.Error) bool { return slices.Contains(numbers, e.Number) })
	}
	if has(271, 273, 544) {
		return ErrGenerated
	}
	const usersToCorrect = 16
	isUnlisted := e.Class == usersToCorrect && !slices.Contains(sqlServerStateErrors, e.Number)
	// NULL, a constraint, truncation, overflow, conversion, a division by zero, or a trigger's own error.
	return classOf(has(2601, 2627), has(515, 547, 2628, 8152, 220, 232, 244, 248, 8115, 235, 241, 242, 245, 295, 8114, 8169, 8134, 50000), has(208), isUnlisted)
}

// Oracle says of a forbidden table too that it does not exist.
func classifyOracle(err error) error {
	code := oracleCode(err)
	if code == 32795 || code == 54013 {
		return ErrGenerated
	}
	isDate, isRaised := 1830 <= code && code <= 1865, 20000 <= code && code <= 20999
	isOfSpace, isOfNetwork := 1628 <= code && code <= 1694, 12150 <= code && code <= 12699
	isUnlisted := code != 0 && !isOfSpace && !isOfNetwork && !slices.Contains(oracleStateErrors, code)
	// NULL, overflow, a division by zero, conversion, a constraint, too long a value, no partition.
	return classOf(code == 1, isDate || isRaised || slices.Contains([]int{1400, 1407, 1426, 1438, 1461, 1476, 1722, 2290, 2291, 2292, 12899, 14400}, code), false, isUnlisted)
}

// Attribute finds out whether an [ErrUnlisted] is the fault of one row. It is, and becomes an [ErrRefused], if
// the database takes another row and then answers this one as before. The others are only tried, and rolled back.
// The result is that of the repeat, or the failure itself if no other row is taken.
func (d *Database) Attribute(ctx context.Context, failure error, others iter.Seq[Command], repeat func() error) error {
	for other := range others {
		// A row that is stored already may get as far as its own key.
		err := d.transact(ctx, []Command{other}, false)
		if errors.Is(err, ErrUnlisted) || errors.Is(err, ErrRefused) && !errors.Is(err, ErrDuplicate) {
			continue
		}
		if err != nil && !errors.Is(err, ErrDuplicate) {
			return err
		}
		err = repeat()
		if errors.Is(err, ErrUnlisted) && err.Error() == failure.Error() {
			return classified{errors.New(err.Error()), ErrRefused}
		}
		return err
	}
	return failure
}

func hasClass(state, classes string) bool {
	return slices.Contains(strings.Fields(classes), state[:min(2, len(state))])
}

var (
	mysqlStateErrors = slices.Concat(
		[]uint16{1180, 1205, 1206, 1412, 1637, 1969, 3024, 3058, 3101, 3572},                   // locks and time limits
		[]uint16{3, 1021, 1026, 1030, 1037, 1038, 1041, 1114, 1197, 1203, 1226, 1461, 3170},    // space and memory
		[]uint16{1044, 1142, 1143, 1227, 1370, 1449, 1036, 1223, 1290, 1836, 1927, 3100, 4031}, // rights, and a server that takes no writes
	)
	sqlServerStateErrors = []int32{1222, 3960, 3961, 41301, 41302, 41305, 41325, 3906, 10928, 10929, 40544, 40197}
	oracleStateErrors    = slices.Concat(
		[]int{51, 54, 60, 1013, 1555, 2049, 4020, 4021, 4061, 4068, 8177, 30006}, // locks and time limits
		[]int{257, 1536, 4030, 4031, 4036, 30036},                                // space and memory
		[]int{28, 942, 1012, 1031, 1089, 1092, 1950, 3113, 3114, 3135, 16000},    // rights, and a server that takes no writes
	)
)
