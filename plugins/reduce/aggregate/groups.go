package aggregate

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/order"
)

// group is the running values of the events that agree in GROUP_BY.
type group struct {
	values  []order.Key
	running []running
}

// About what a group takes, and each of its fields.
const groupBytes, fieldBytes = 128, 96

func (r *reducer) newGroup(e *event.Event) *group {
	g := &group{values: make([]order.Key, len(r.GroupBy)), running: make([]running, len(r.Fields))}
	for i, field := range r.GroupBy {
		g.values[i] = order.KeyOf(e.Get(field)).Clone()
	}
	for i := range r.Fields {
		g.running[i] = r.Fields[i].Value.start(r.by)
	}
	return g
}

// reformat keeps the least format of a number, so that 1 and 1.0 give one result in whatever order they come.
func (g *group) reformat(i int, key order.Key) {
	if key.CompareFormat(g.values[i]) < 0 {
		g.values[i] = key.Clone()
	}
}

func (g *group) compare(other *group) int {
	return cmp.Or(slices.CompareFunc(g.values, other.values, order.Key.Compare), slices.CompareFunc(g.values, other.values, order.Key.CompareFormat))
}

// reading is what is taken from one event, in memory that the next one reuses.
type reading struct {
	identity []byte
	inputs   []input
	place    place
}

func (r *reducer) read(into *reading, e *event.Event, at node.Arrival) error {
	into.identity, into.inputs, into.place = into.identity[:0], into.inputs[:0], place{r.by.AppendKeys(into.place.keys[:0], e), at}
	for _, field := range r.GroupBy {
		into.identity = order.AppendIdentity(into.identity, e.Get(field))
	}
	for i := range r.Fields {
		in, err := r.Fields[i].Value.read(e)
		if err != nil {
			return err
		}
		into.inputs = append(into.inputs, in)
	}
	return nil
}

// forget lets go of the event, whose batch would else stay in memory for as long as the window.
func (r *reading) forget() {
	clear(r.inputs)
	clear(r.place.keys)
}

func (r *reducer) add(g *group, e *event.Event, from *reading) {
	for i, field := range r.GroupBy {
		if v := e.Get(field); v.Kind() == event.Number {
			g.reformat(i, order.KeyOf(v))
		}
	}
	for i := range from.inputs {
		if in := &from.inputs[i]; !in.skip {
			g.running[i].add(in, from.place)
		}
	}
}

// emit writes a group's result. The time is written only if TIME asks for it.
func (r *reducer) emit(g *group, start, end maker, out *node.Results) (err error) {
	e := out.New()
	if r.Time != "" {
		at := start
		if r.Time == "end" {
			at = end
		}
		err = e.Set(r.TimeField, at(e.Arena))
	}
	for i, field := range r.GroupBy {
		err = cmp.Or(err, e.Set(field, g.values[i].Value(e.Arena)))
	}
	for i := range r.Fields {
		err = cmp.Or(err, e.Set(r.Fields[i].Key, g.running[i].result(e.Arena)))
	}
	if err != nil {
		return err
	}
	return out.Emit(e)
}

// groups is one window's state.
type groups struct {
	*reducer
	budget  *node.MemoryBudget
	all     map[string]*group
	reading reading
}

func (r *reducer) NewAccumulator(budget *node.MemoryBudget) node.Accumulator {
	return &groups{reducer: r, budget: budget, all: map[string]*group{}}
}

func (s *groups) Add(_ context.Context, e *event.Event, at node.Arrival) error {
	from := &s.reading
	defer from.forget()
	if err := s.read(from, e, at); err != nil {
		return err
	}
	g, known := s.all[string(from.identity)]
	growth := 0
	if !known {
		g, growth = s.newGroup(e), groupBytes+2*len(from.identity)+fieldBytes*(len(s.GroupBy)+len(s.Fields))
	}
	for i := range from.inputs {
		if in := &from.inputs[i]; !in.skip {
			growth += g.running[i].growth(in)
		}
	}
	if growth > 0 {
		if err := s.budget.Reserve(growth); err != nil {
			return err
		}
	}
	if !known {
		s.all[string(from.identity)] = g
	}
	s.add(g, e, from)
	return nil
}

func (s *groups) Merge(other node.Accumulator) {
	theirs := other.(*groups).all
	if len(theirs) > len(s.all) {
		s.all, theirs = theirs, s.all
	}
	for identity, their := range theirs {
		g := s.all[identity]
		if g == nil {
			s.all[identity] = their
			continue
		}
		for i, key := range their.values {
			g.reformat(i, key)
		}
		for i, value := range their.running {
			g.running[i].merge(value)
		}
	}
}

func (s *groups) Close(_ context.Context, out *node.Results) error {
	for _, g := range slices.SortedFunc(maps.Values(s.all), (*group).compare) {
		if err := s.emit(g, timeValue(out.Window.Start), timeValue(out.Window.End), out); err != nil {
			return err
		}
	}
	return nil
}
