package fill

import (
	"errors"
	"math/big"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/convert"
	"github.com/numastash/numastash/plugins/internal/fill"
	"github.com/numastash/numastash/plugins/internal/order"
	"github.com/numastash/numastash/plugins/internal/series"
)

// method is how a field is filled: by one of the filter's methods, or by a fit to its column.
type method struct {
	fill.Method
	field        event.Ref
	fit          fit
	needsNumbers bool
}

// fit is given a column's values, at least one and in order. It returns what gives the value for a gap, or nil if there is none.
type fit func(known []cell) func(arena *event.Arena, gap cell) *event.Value

func (m *method) read(v *event.Value) error {
	switch strings.ToLower(v.Text()) {
	case "min":
		m.fit = extreme(slices.MinFunc)
	case "max":
		m.fit = extreme(slices.MaxFunc)
	case "previous":
		m.fit = previous
	case "avg":
		m.fit, m.needsNumbers = average, true
	case "linear":
		m.fit, m.needsNumbers = linear, true
	case "regression":
		m.fit, m.needsNumbers = regression, true
	default:
		return m.Read(v)
	}
	return nil
}

type cell struct {
	place int // in its series
	at    *big.Rat
	value order.Key
}

func (c cell) number() *big.Rat {
	number, _ := convert.ParseRat(c.value.Text()) // an event with anything else was rejected
	return number
}

// column is one field of one series.
type column struct {
	known []cell
	value func(*event.Arena, cell) *event.Value
}

func newColumn(points []series.Point, byRow []order.Key) column {
	known := make([]cell, 0, len(points))
	for n, point := range points {
		if value := byRow[point.Row]; value != (order.Key{}) {
			known = append(known, cell{n, point.At, value})
		}
	}
	return column{known: known}
}

func (c *column) fill(e *event.Event, field event.Ref, fit fit, gap cell) error {
	if len(c.known) == 0 {
		return errors.New("no row of its series has a value")
	}
	if c.value == nil {
		c.value = fit(c.known)
	}
	v := c.value(e.Arena, gap)
	if v == nil {
		return errors.New("no earlier row of its series has a value")
	}
	return e.Set(field, v)
}

func extreme(choose func([]cell, func(a, b cell) int) cell) fit {
	return func(known []cell) func(*event.Arena, cell) *event.Value {
		chosen := choose(known, func(a, b cell) int { return a.value.Compare(b.value) })
		return func(arena *event.Arena, _ cell) *event.Value { return chosen.value.Value(arena) }
	}
}

// before counts the known cells before a gap.
func before(known []cell, gap cell) int {
	count, _ := slices.BinarySearchFunc(known, gap, func(a, b cell) int { return a.place - b.place })
	return count
}

func previous(known []cell) func(*event.Arena, cell) *event.Value {
	return func(arena *event.Arena, gap cell) *event.Value {
		if n := before(known, gap); n > 0 {
			return known[n-1].value.Value(arena)
		}
		return nil
	}
}

func average(known []cell) func(*event.Arena, cell) *event.Value {
	y := mean(known, cell.number)
	return func(arena *event.Arena, _ cell) *event.Value { return write(arena, y) }
}

// linear draws a line through the values on either side of a gap, and at an end through the nearest two.
func linear(known []cell) func(*event.Arena, cell) *event.Value {
	return func(arena *event.Arena, gap cell) *event.Value {
		first := max(min(before(known, gap)-1, len(known)-2), 0)
		return regression(known[first:min(first+2, len(known))])(arena, gap)
	}
}

// regression draws the line of least squares. It is level if all values are at one place.
func regression(known []cell) func(*event.Arena, cell) *event.Value {
	x, y := mean(known, func(c cell) *big.Rat { return c.at }), mean(known, cell.number)
	times := func(c cell, factor *big.Rat) *big.Rat {
		offset := new(big.Rat).Sub(c.at, x)
		return offset.Mul(offset, factor)
	}
	slope := mean(known, func(c cell) *big.Rat { return times(c, c.number()) })
	if spread := mean(known, func(c cell) *big.Rat { return times(c, c.at) }); spread.Sign() != 0 {
		slope.Quo(slope, spread)
	}
	return func(arena *event.Arena, gap cell) *event.Value {
		rise := times(gap, slope)
		return write(arena, rise.Add(rise, y))
	}
}

func mean(cells []cell, of func(cell) *big.Rat) *big.Rat {
	sum := new(big.Rat)
	for _, c := range cells {
		sum.Add(sum, of(c))
	}
	return sum.Quo(sum, big.NewRat(int64(len(cells)), 1))
}

func write(arena *event.Arena, number *big.Rat) *event.Value {
	return arena.NewNumber(convert.FormatRat(number, 0))
}
