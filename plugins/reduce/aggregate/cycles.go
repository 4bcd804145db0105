package aggregate

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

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
