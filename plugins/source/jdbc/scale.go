package jdbc

import (
	"cmp"
	"database/sql/driver"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/client/database"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/lang/timefmt"
	"github.com/numastash/numastash/pkg/retry"
)

// scale turns values of the tracking column into cursors, and back. A number's cursor is its whole
// part, and a time's is the microseconds of its [database.Clock].
type scale struct {
	db      *database.Database
	column  *database.Column // nil until the result is described
	isTime  bool
	zone    *time.Location
	overlap int64
	// trails says that the overlap is not a distance, since a number may count rows or any unit of time.
	trails bool

	firstNumber int64
	firstMoment timefmt.Moment
	firstTime   time.Time
}

const (
	defaultOverlap = 5 * time.Minute
	// mostTrailingRows bounds the default overlap of a number, so that a checkpoint can list it.
	mostTrailingRows = mostStoredRows / 2
)

func newScale(s settings) (scale, error) {
	c := scale{isTime: s.TrackingColumnType == "timestamp", zone: s.Timezone.Location}
	overlap, initial := strings.TrimSpace(s.Overlap), strings.TrimSpace(s.InitialValue)
	var overlapErr, initialErr error
	if c.isTime {
		overlap = cmp.Or(overlap, defaultOverlap.String())
		if strings.Trim(overlap, "0123456789.") == "" {
			overlap += "s"
		}
		duration, err := time.ParseDuration(overlap)
		c.overlap = duration.Microseconds()
		if err != nil || duration < 0 {
			overlapErr = fmt.Errorf("%q is no duration such as 5m", s.Overlap)
		}
		initialErr = c.firstMoment.UnmarshalText([]byte(cmp.Or(initial, "1970-01-01 00:00:00")))
	} else {
		const hint = "; for a time, set TRACKING_COLUMN_TYPE to timestamp"
		c.trails = overlap == ""
		c.overlap, overlapErr = strconv.ParseInt(cmp.Or(overlap, "0"), 10, 64)
		if overlapErr != nil || c.overlap < 0 {
			overlapErr = fmt.Errorf("%q is no whole number of 0 or more"+hint, overlap)
		}
		if c.firstNumber, initialErr = strconv.ParseInt(cmp.Or(initial, "0"), 10, 64); initialErr != nil {
			initialErr = fmt.Errorf("%q is no whole number"+hint, initial)
		}
	}
	return c, errors.Join(config.Wrong("OVERLAP", overlapErr), config.Wrong("INITIAL_VALUE", initialErr))
}

func (c *scale) start(executionTime time.Time) (err error) {
	if c.isTime {
		c.firstTime, err = c.firstMoment.At(executionTime.In(c.zone))
	}
	return config.Wrong("INITIAL_VALUE", err)
}

func (c *scale) adopt(column database.Column) error {
	switch kind := column.Kind; {
	case c.isTime && !c.db.CanHoldTimes(kind):
		return retry.Misconfigured(fmt.Errorf("TRACKING_COLUMN_TYPE is timestamp, but the column %s holds no times", column.Name))
	case !c.isTime && kind != database.Number && kind != database.Single && kind != database.Untyped:
		return retry.Misconfigured(fmt.Errorf("TRACKING_COLUMN_TYPE is numeric, but the column %s holds no numbers", column.Name))
	case c.isTime && !kind.IsTime():
		column.Kind = database.LocalTime
	}
	c.column = &column
	return nil
}

func (c *scale) kind() database.Kind {
	if c.column == nil {
		return database.LocalTime
	}
	return c.column.Kind
}

// cursor reads a value, which is given as JSON too. NULL, NaN and the like have no cursor.
func (c *scale) cursor(value any, written []byte) (cursor int64, ok bool, err error) {
	if c.isTime {
		clock, ok := database.Clock(c.kind(), value)
		if !ok && isNumber(value) {
			return 0, false, retry.Misconfigured(fmt.Errorf("TRACKING_COLUMN_TYPE is timestamp, but the column %s holds the number %v; track it as numeric", c.column.Name, value))
		}
		return clock.UnixMicro(), ok, nil
	}
	if whole, ok := value.(int64); ok {
		return whole, true, nil
	}
	number, ok := new(big.Rat).SetString(string(written))
	if !ok {
		return 0, false, nil
	}
	whole := new(big.Int).Div(number.Num(), number.Denom())
	if !whole.IsInt64() {
		return 0, false, retry.Permanent(fmt.Errorf("the tracking column %s holds %.40s, which does not fit 64 bits", c.column.Name, written))
	}
	return whole.Int64(), true, nil
}

func isNumber(value any) bool {
	number, err := strconv.ParseFloat(fmt.Sprint(value), 64)
	return err == nil && number > 0 && !math.IsInf(number, 0)
}

// at is the cursor of a time. No number is ahead of any time.
func (c *scale) at(now time.Time) int64 {
	if !c.isTime {
		return math.MaxInt64
	}
	clock, _ := database.Clock(c.kind(), now.In(c.zone))
	return clock.UnixMicro()
}

// floor is the least cursor that a row can still come with, after one was seen.
func (c *scale) floor(last int64) int64 {
	floor := below(last, c.overlap)
	if c.isTime {
		return c.db.Earliest(c.kind(), time.UnixMicro(floor).UTC()).UnixMicro()
	}
	return floor
}

func below(cursor, distance int64) int64 {
	return max(cursor, math.MinInt64+distance) - distance
}

// lastValue lies below the floor, so that a > still gives the rows at the floor. For a time it
// is a whole second below, since a database may round it to its column's precision.
func (c *scale) lastValue(read *span) driver.Value {
	first, step := c.firstNumber, int64(1)
	if c.isTime {
		first, step = c.at(c.firstTime), time.Second.Microseconds()
	}
	if read != nil {
		first = max(first, below(read.Floor, step))
	}
	if c.isTime {
		return c.db.BindTime(time.UnixMicro(first).UTC(), c.kind())
	}
	return first
}
