// Package series places the events of a series on a line, by a number or a time.
package series

import (
	"fmt"
	"math/big"
	"slices"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/convert"
	"github.com/numastash/numastash/pkg/lang/timefmt"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/order"
)

// Point is an event's place: a number, or a time as its Unix seconds.
type Point struct {
	Row int
	At  *big.Rat
}

// Split returns the points of each series of a table. It rejects a row that has no place.
func Split(table *node.Table, by []event.Ref, placeOf func(row int, e *event.Event) (*big.Rat, error)) [][]Point {
	groups := order.Groups[Point]{By: by}
	for row, e := range table.Events {
		if at, err := placeOf(row, e); err != nil {
			table.Reject(row, err)
		} else {
			groups.Add(e, Point{row, at})
		}
	}
	return groups.All
}

// Sort puts points in order. Those at one place keep theirs.
func Sort(points []Point) {
	slices.SortStableFunc(points, func(a, b Point) int { return Compare(a.At, b.At) })
}

// Compare is [big.Rat.Cmp], which multiplies even where both have one denominator.
func Compare(a, b *big.Rat) int {
	if a.IsInt() && b.IsInt() || !a.IsInt() && !b.IsInt() && a.Denom().Cmp(b.Denom()) == 0 {
		return a.Num().Cmp(b.Num())
	}
	return a.Cmp(b)
}

// Decimal reads a field that is a number, or the text of one.
func Decimal(e *event.Event, field event.Ref) (convert.Decimal, error) {
	v := e.Get(field)
	if v.Kind() <= event.Null {
		return convert.Decimal{}, fmt.Errorf("%s is %s", field, v.Kind())
	}
	number, err := convert.ParseSummable(v.Text())
	if err != nil {
		return number, fmt.Errorf("%s: %w", field, err)
	}
	return number, nil
}

// Number is [Decimal] as a place.
func Number(e *event.Event, field event.Ref) (*big.Rat, error) {
	number, err := Decimal(e, field)
	if err != nil {
		return nil, err
	}
	return number.Rat(), nil
}

// Time reads a field in ISO 8601.
func Time(e *event.Event, field event.Ref, zone *time.Location) (*big.Rat, error) {
	v := e.Get(field)
	if v.Kind() != event.String {
		return nil, fmt.Errorf("%s is %s, not a time", field, v.Kind())
	}
	t, err := timefmt.ParseISO(v.Text(), zone)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", field, err)
	}
	return FromTime(t), nil
}

// FromTime returns a time's place.
func FromTime(t time.Time) *big.Rat {
	seconds := new(big.Rat).SetInt64(t.Unix())
	if t.Nanosecond() == 0 {
		return seconds
	}
	return seconds.Add(seconds, big.NewRat(int64(t.Nanosecond()), 1e9))
}

// ToTime is the reverse of [FromTime].
func ToTime(at *big.Rat) time.Time {
	seconds, rest := new(big.Int).DivMod(at.Num(), at.Denom(), new(big.Int))
	return time.Unix(seconds.Int64(), rest.Div(rest.Mul(rest, big.NewInt(1e9)), at.Denom()).Int64())
}
