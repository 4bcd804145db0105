package studio

import (
	"slices"
	"strconv"

	"github.com/numastash/numastash/pkg/internal/tool/graph"
	"github.com/numastash/numastash/pkg/internal/tool/trace"
	"github.com/numastash/numastash/pkg/node"
)

// place is something that events are counted at: a box, an edge, an outcome or a reason.
type place struct {
	kind, name, part string
}

func boxPlace(name string) place      { return place{"box", name, ""} }
func edgePlace(from, to string) place { return place{"edge", from, to} }

// MarshalText gives the key by which the page knows the place.
func (p place) MarshalText() ([]byte, error) {
	return []byte(p.kind + ":" + p.name + ":" + p.part), nil
}

// count is what has happened at a place.
type count struct {
	In      int `json:"in"`
	Failed  int `json:"failed"`
	Dropped int `json:"dropped"`

	traces []int // the indexes of those that came here
}

// The outcomes. An event has the first of them that holds for anything that came of it.
const (
	failed    = "failed"
	rejected  = "rejected"
	delivered = "delivered"
	windowed  = "windowed"
	dropped   = "dropped"
)

var outcomes = []string{failed, rejected, delivered, windowed, dropped}

// tracedEvent is a trace with its outcome, and the boxes at which it ends.
type tracedEvent struct {
	*trace.Trace
	outcome string
	ends    []string
}

// tally counts where traces have been.
type tally struct {
	graph   *graph.Graph
	events  []tracedEvent
	counts  map[place]*count
	reasons reasons
	bytes   int // about what the traces take of memory
}

// About what a step, a route or a note takes beside its texts.
const bytesOfPart = 200

func (t *tally) add(one *trace.Trace) {
	t.events = append(t.events, tracedEvent{Trace: one, outcome: dropped})
	t.bytes += len(one.Payload)
	if one.Number > 0 {
		t.visit(one.Visit)
	} else { // a window's result leaves its reducer, but has not entered it
		t.note(boxPlace(one.Visit.Vertex))
		t.work(one.Visit)
	}
	t.note(place{kind: "outcome", name: t.latest().outcome}).In++
}

func (t *tally) latest() *tracedEvent {
	return &t.events[len(t.events)-1]
}

// note records that the latest trace has come to a place.
func (t *tally) note(at place) *count {
	c, index := t.counts[at], len(t.events)-1
	if c == nil {
		c = &count{}
		t.counts[at] = c
	}
	if len(c.traces) == 0 || c.traces[len(c.traces)-1] != index {
		c.traces = append(c.traces, index)
	}
	return c
}

func (t *tally) reach(outcome string) {
	if e := t.latest(); slices.Index(outcomes, outcome) < slices.Index(outcomes, e.outcome) {
		e.outcome = outcome
	}
}

func (t *tally) end(box, outcome string) {
	t.reach(outcome)
	if e := t.latest(); !slices.Contains(e.ends, box) {
		e.ends = append(e.ends, box)
	}
}

func (t *tally) fail(box, step, reason, outcome string) {
	t.reach(outcome)
	t.note(place{kind: "reason", name: strconv.Itoa(t.reasons.of(box, step)(reason))}).In++
}

func (t *tally) visit(v *trace.Visit) {
	c := t.note(boxPlace(v.Vertex))
	c.In++
	switch {
	case v.IsCut:
		c.Failed++
		t.fail(v.Vertex, "", "it seems to circle without end, and was followed no further", failed)
	case v.IsWindowed:
		t.end(v.Vertex, windowed)
	case len(v.Outputs) == 0:
		c.Dropped++
	}
	t.work(v)
}

func (t *tally) work(v *trace.Visit) {
	if t.step(v.Vertex, &v.Work) {
		t.note(boxPlace(v.Vertex)).Failed++
	}
	for _, output := range v.Outputs {
		isRouted := false
		for _, route := range output.Routes {
			if route.Next != nil {
				t.note(edgePlace(v.Vertex, route.To)).In++
				t.visit(route.Next)
			} else if route.Delivery != nil {
				t.deliver(v.Vertex, route.Delivery)
			}
			isRouted = isRouted || route.IsTaken
		}
		if !isRouted {
			t.note(boxPlace(v.Vertex)).Dropped++
		}
		t.bytes += bytesOfPart*(1+len(output.Routes)) + len(output.Payload)
	}
}

// step reports whether the step has failed, or one inside it.
func (t *tally) step(box string, s *trace.Step) (hasFailed bool) {
	t.bytes += bytesOfPart * (1 + len(s.Notes))
	for _, effect := range s.Effects {
		for _, change := range effect.Changes {
			t.bytes += bytesOfPart/2 + len(change.Before) + len(change.After)
		}
	}
	for _, inner := range s.Steps {
		hasFailed = t.step(box, inner) || hasFailed
	}
	if s.Failure != "" {
		s.Failure = hideLikely(s.Failure)
		t.fail(box, s.ID, s.Failure, failed)
	}
	return hasFailed || s.Failure != ""
}

func (t *tally) deliver(from string, d *trace.Delivery) {
	t.bytes += 3*bytesOfPart + len(d.Payload) + len(d.Writes[node.Text])
	box := t.graph.BoxOf(d.Sink)
	t.note(edgePlace(from, box)).In++
	c := t.note(boxPlace(box))
	c.In++
	if d.Rejection == "" {
		t.end(box, delivered)
		return
	}
	c.Failed++
	t.fail(box, "", d.Rejection, rejected)
	if d.Next != nil {
		t.deliver(box, d.Next)
	}
}
