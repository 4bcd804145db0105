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
	for _, points := range series.Split(table, r.GroupBy, r.placeOf) {
		if r.Along.IsZero() {
			for n := range points {
				points[n].At = big.NewRat(int64(n), 1)
			}
		}
		series.Sort(points)
		if err := r.fillSeries(points, table, out); err != nil {
			return err
		}
	}
	return nil
}

// placeOf also checks that the event's values are of use to their columns.
func (r *reducer) placeOf(e *event.Event) (*big.Rat, error) {
	for _, m := range r.methods {
		if m.needsNumbers && !fill.IsMissing(e.Stored(m.field)) {
			if _, err := series.Number(e, m.field); err != nil {
				return nil, err
			}
		}
	}
	if r.Along.IsZero() {
		return nil, nil
	}
	if at, err := series.Number(e, r.Along); err == nil {
		return at, nil
	}
	return series.Time(e, r.Along, time.UTC)
}

func (r *reducer) fillSeries(points []series.Point, table *node.Table, out *node.Results) error {
	columns := make([]column, len(r.methods))
	for n, point := range points {
		e := table.Event(point.Row)
		for i, m := range r.methods {
			if v := e.Stored(m.field); m.fit != nil && !fill.IsMissing(v) {
				columns[i].known = append(columns[i].known, cell{n, point.At, order.KeyOf(v)})
			}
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
