// Package fill is the reducer that replaces missing values with what the rest of their column gives.
package fill

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/fill"
	"github.com/numastash/numastash/plugins/internal/order"
	"github.com/numastash/numastash/plugins/internal/series"
)

// Node is the reducer's definition.
var Node = node.DefineReducer(node.Info{
	Name:    "fill",
	Summary: "Replaces absent, null and empty values with their column's minimum, maximum, average or linear fit.",
}, build)

type settings struct {
	Fields  config.Map[event.Ref, config.Document] `required:"true" desc:"Each field, and what it gets if it is missing: min, max, avg, linear, regression, previous, or a value as in the fill filter."`
	Along   event.Ref                              `desc:"The time or number that puts the rows in order, and gives linear and regression their distances. Without it, rows are in the order of event time and equally far apart."`
	GroupBy config.List[event.Ref]                 `desc:"The fields that tell several series apart. Each is filled from its own rows."`
}

type reducer struct {
	settings
	methods []method
}

func build(s settings, _ *node.Setup) (_ node.Reducer, err error) {
	r := &reducer{settings: s}
	for _, field := range s.Fields {
		m := method{field: field.Key}
		if wrong := m.read(field.Value.Value()); wrong != nil {
			err = errors.Join(err, config.Wrongf("FIELDS", "%s: %w", field.Key, wrong))
		}
		r.methods = append(r.methods, m)
	}
	return node.Holding(r), err
}

func (r *reducer) Reduce(_ context.Context, table *node.Table, out *node.Results) error {
	values := make([][]order.Key, len(r.methods)) // by method and row
	for i, m := range r.methods {
		if m.fit != nil {
			values[i] = make([]order.Key, table.Len())
		}
	}
	read := func(row int, e *event.Event) (*big.Rat, error) {
		if err := r.readValues(e, row, values); err != nil {
			return nil, err
		}
		return r.placeOf(e)
	}
	for _, points := range series.Split(table, r.GroupBy, read) {
		if r.Along.IsZero() {
			for n := range points {
				points[n].At = big.NewRat(int64(n), 1)
			}
		}
		series.Sort(points)
		if err := r.fillSeries(points, values, table, out); err != nil {
			return err
		}
	}
	return nil
}

// readValues notes a row's values, and checks that they are of use to their columns. A missing one stays the zero key.
func (r *reducer) readValues(e *event.Event, row int, values [][]order.Key) error {
	for i, m := range r.methods {
		v := e.Stored(m.field)
		if m.fit == nil || fill.IsMissing(v) {
			continue
		}
		if m.needsNumbers {
			if _, err := series.Decimal(e, m.field); err != nil {
				return err
			}
		}
		values[i][row] = order.KeyOf(v)
	}
	return nil
}

func (r *reducer) placeOf(e *event.Event) (*big.Rat, error) {
	if r.Along.IsZero() {
		return nil, nil
	}
	if at, err := series.Number(e, r.Along); err == nil {
		return at, nil
	}
	return series.Time(e, r.Along, time.UTC)
}

func (r *reducer) fillSeries(points []series.Point, values [][]order.Key, table *node.Table, out *node.Results) error {
	columns := make([]column, len(r.methods))
	for i, byRow := range values {
		if byRow != nil {
			columns[i] = newColumn(points, byRow)
		}
	}
	for n, point := range points {
		e := table.Event(point.Row)
		if err := r.fillRow(e, cell{place: n, at: point.At}, columns); err != nil {
			table.Reject(point.Row, err)
		} else if err := out.Emit(e); err != nil {
			return err
		}
	}
	return nil
}

func (r *reducer) fillRow(e *event.Event, gap cell, columns []column) (err error) {
	for i, m := range r.methods {
		switch {
		case !fill.IsMissing(e.Stored(m.field)):
		case m.fit == nil:
			err = m.Set(e, m.field)
		default:
			err = columns[i].fill(e, m.field, m.fit, gap)
		}
		if err != nil {
			return fmt.Errorf("cannot fill %s: %w", m.field, err)
		}
	}
	return nil
}
