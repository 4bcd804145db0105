// Package aggregate is the reducer that counts, sums and compares by group.
package aggregate

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/order"
)

// Node is the reducer's definition.
var Node = node.DefineReducer(node.Info{
	Name:    "aggregate",
	Summary: "Gives one event for each group of a window, with counts, sums, averages and the like.",
}, build)

type settings struct {
	GroupBy   config.List[event.Ref]      `desc:"The fields whose values make a group. Without any, the window is one group."`
	Fields    config.Map[event.Ref, call] `desc:"Each result's fields, and the function that gives each."`
	SortBy    config.List[order.Field]    `desc:"The order of a group's events for first, last and EVERY, with a leading - for descending. Equal ones stay in the order of event time."`
	Every     int                         `min:"0" desc:"Gives a result for every so many events of a group, and one for the rest. This holds the window in memory."`
	Time      string                      `oneof:"start,end" desc:"Writes the window's start or end into each result. With EVERY, it is the time of the result's first or last event."`
	TimeField event.Ref                   `default:"@timestamp" desc:"The field for TIME."`
}

type reducer struct {
	settings
	by order.By
}

func build(s settings, setup *node.Setup) (node.Reducer, error) {
	r := &reducer{settings: s, by: order.By(s.SortBy)}
	if s.Every > 0 {
		return node.Holding(node.TableFunc(r.reduceInCycles)), s.check(setup)
	}
	return r, s.check(setup)
}

func (s *settings) check(setup *node.Setup) error {
	var errs config.Checks
	errs.WrongIf(!setup.Given("FIELDS") && !setup.Given("GROUP_BY"), "FIELDS", "must be set, as in {requests: count(), total: sum(bytes)}")
	errs.WrongIf(setup.Given("TIME_FIELD") && s.Time == "", "TIME_FIELD", "needs %s", setup.Name("TIME"))
	written, usesOrder := slices.Clone(s.GroupBy), s.Every > 0
	for _, field := range s.Fields {
		written, usesOrder = append(written, field.Key), usesOrder || field.Value.isOrdered
	}
	if s.Time != "" {
		written = append(written, s.TimeField)
	}
	for i, field := range written {
		if j := slices.IndexFunc(written[:i], func(other event.Ref) bool { return field.Contains(other) || other.Contains(field) }); j >= 0 {
			errs = append(errs, config.Wrongf("FIELDS", "a result cannot have both %s and %s", written[j], field))
		}
	}
	errs.WrongIf(len(s.SortBy) > 0 && !usesOrder, "SORT_BY", "only first, last and %s use it; results come in the order of their groups", setup.Name("EVERY"))
	return errors.Join(errs...)
}

// series is a group's events, which EVERY cuts into cycles.
type series struct {
	*group
	rows []row
}

type row struct {
	place
	index int
}

func (r *reducer) reduceInCycles(_ context.Context, table *node.Table, out *node.Results) error {
	all, from := map[string]*series{}, &reading{}
	for i, e := range table.Events {
		if err := r.read(from, e, table.Arrival(i)); err != nil {
			table.Reject(i, err)
			continue
		}
		s := all[string(from.identity)]
		if s == nil {
			s = &series{group: r.newGroup(e)}
			all[string(from.identity)] = s
		}
		s.rows = append(s.rows, row{from.place.clone(), i})
	}
	for _, s := range slices.SortedFunc(maps.Values(all), func(a, b *series) int { return a.compare(b.group) }) {
		slices.SortFunc(s.rows, func(a, b row) int { return a.compare(r.by, b.place) })
		for cycle := range slices.Chunk(s.rows, r.Every) {
			g := r.newGroup(table.Event(cycle[0].index))
			for _, row := range cycle {
				e := table.Event(row.index)
				_ = r.read(from, e, row.at) // it succeeded above
				r.add(g, e, from)
			}
			if err := r.emit(g, cycle[0].time(), cycle[len(cycle)-1].time(), out); err != nil {
				return err
			}
		}
	}
	return nil
}

// time is the event's value in the first field of SORT_BY, or without one its event time.
func (r row) time() maker {
	if len(r.keys) > 0 {
		return r.keys[0].Value
	}
	return timeValue(r.at.Time)
}

// maker makes a value in a result's arena.
type maker func(*event.Arena) *event.Value

func timeValue(t time.Time) maker {
	return func(a *event.Arena) *event.Value { return a.NewTime(t) }
}
