package trace

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/internal/engine/flow"
	"github.com/numastash/numastash/pkg/internal/host/runner"
	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/node"
)

// An event is taken to circle without end when it has passed so many vertices, or all that came of it has closed so many cycles.
const maxDepth, maxRevisits = 50, 10_000

// recorder puts together what the stages see, each on its own goroutine.
type recorder struct {
	pipeline *pipeline.Pipeline
	entry    *pipeline.Vertex
	sinks    *runner.Previews
	yield    func(*Trace)
	hasSteps func(number int) bool

	mu       sync.Mutex
	count    int
	open     []*Trace // in order
	underWay map[delivery]*Visit
}

// delivery is a message on its way to a stage. Its payload's address distinguishes it from all others.
type delivery struct {
	payload *byte
	to      *flow.Stage
}

func deliveryOf(m *event.Message, to *flow.Stage) delivery {
	return delivery{&m.Payload[:1][0], to}
}

// Run yields the traces of a sample that enters at a vertex, in order, and then those of the windows' results.
func Run(ctx context.Context, p *pipeline.Pipeline, host node.Host, entry *pipeline.Vertex, sample node.Sample, yield func(*Trace) error) error {
	return RunBriefly(ctx, p, host, entry, sample, func(int) bool { return true }, yield)
}

// RunBriefly is [Run], but the trace of an event for which hasSteps is false is brief, and costs far less.
func RunBriefly(ctx context.Context, p *pipeline.Pipeline, host node.Host, entry *pipeline.Vertex, sample node.Sample, hasSteps func(number int) bool, yield func(*Trace) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	r := &recorder{pipeline: p, entry: entry, hasSteps: hasSteps, sinks: runner.NewPreviews(p, host), underWay: map[delivery]*Visit{}}
	r.yield = func(t *Trace) {
		if ctx.Err() != nil {
			return
		}
		if err := yield(t); err != nil {
			stop(err)
		}
	}
	observers := map[string]*observer{}
	observerOf := func(label string) *observer {
		if observers[label] == nil {
			o := &observer{recorder: r}
			o.leave = func() { o.ids = o.ids[:len(o.ids)-1] }
			observers[label] = o
		}
		return observers[label]
	}
	return runner.DryRun{
		Host: host, Entry: entry, Sample: sample,
		Tracer: func(label string) node.Tracer { return observerOf(label) },
		Watch:  func(v *pipeline.Vertex, stage *flow.Stage) { observerOf(stage.Name).attach(v, stage) },
	}.Run(ctx, p)
}

// start adds a trace, which the caller must finish.
func (r *recorder) start(t *Trace, at *pipeline.Vertex) *Visit {
	t.Visit, t.pending = &Visit{Vertex: at.Name, Does: at.Describe(""), trace: t}, 1
	r.open = append(r.open, t)
	return t.Visit
}

// finish ends a visit, and yields the traces that are then whole.
func (r *recorder) finish(v *Visit) {
	v.trace.pending--
	for len(r.open) > 0 && r.open[0].pending == 0 {
		r.yield(r.open[0])
		r.open[0] = nil
		r.open = r.open[1:]
	}
}

// observer is the [flow.Observer] and the [node.Tracer] of one stage.
type observer struct {
	*recorder
	vertex  *pipeline.Vertex // nil for a sample that is on its way to the entry
	stage   *flow.Stage
	routes  []pipeline.Route // as the stage's edges
	untried []Route          // the same, as each output starts with them

	visit *Visit
	steps []*Step // those under way, outermost first
	// ids takes the place of steps in a brief trace, and leave ends the innermost.
	ids   []string
	leave func()
	// seen is how each event looked when a step last recorded it.
	seen  map[*event.Event]snapshot
	arena *event.Arena // of those snapshots
}

func (o *observer) attach(v *pipeline.Vertex, stage *flow.Stage) {
	o.vertex, o.stage = v, stage
	if v != nil {
		o.routes = o.pipeline.Routes(v)
	}
	for _, route := range o.routes {
		does := o.pipeline.Vertex(route.To).Describe(route.Role)
		o.untried = append(o.untried, Route{To: route.Target(), Does: does, Conditions: route.Conditions.String()})
	}
	stage.Observer, stage.Watch, stage.Log = o, o.routed, nil
	stage.BatchSize = 1
	for i := range stage.Edges {
		stage.Edges[i].DiscardWhenFull = false
	}
}

func (o *observer) Enter(m *event.Message) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	key := deliveryOf(m, o.stage)
	o.visit = o.underWay[key]
	delete(o.underWay, key)
	o.visit.IsWindowed, o.visit.EventTime = o.vertex.IsReduce(), m.EventTime
	return !o.visit.IsCut
}

func (o *observer) Exit() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.finish(o.visit)
	o.visit = nil
}

// Emit starts a trace for a message that no other has caused.
func (o *observer) Emit(m *event.Message) (done func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	m.Payload = append(make([]byte, 0, len(m.Payload)+1), m.Payload...) // an address of its own
	output := &Output{Payload: o.pipeline.Redact(string(m.Payload)), Tags: o.pipeline.RedactAll(m.Tags), Routes: slices.Clone(o.untried)}
	done = o.Exit
	switch {
	case o.visit != nil:
		done = func() {}
	case o.stage.Reducer != nil:
		o.visit = o.start(&Trace{WindowEnd: m.EventTime.Add(time.Millisecond), Payload: output.Payload}, o.vertex)
	default:
		o.count++
		o.visit = o.start(&Trace{Number: o.count, Payload: output.Payload, IsBrief: !o.hasSteps(o.count)}, o.entry)
		if m.Failed() { // in the source's codec
			o.visit.Work.Failure = o.pipeline.Redact(m.Reason())
		}
	}
	if o.vertex != nil {
		o.visit.Outputs = append(o.visit.Outputs, output)
	}
	return done
}

// routed notes that an edge has taken the latest output.
func (o *observer) routed(edge int, m event.Message) {
	o.mu.Lock()
	defer o.mu.Unlock()
	to, next := o.stage.Edges[edge].To, o.visit
	if o.vertex != nil {
		output := o.visit.Outputs[len(o.visit.Outputs)-1]
		if o.stage.FirstEdgeOnly {
			output.Routes = output.Routes[:edge+1]
		}
		route := &output.Routes[edge]
		route.IsTaken = true
		if to.Sink != nil {
			route.Delivery = o.deliver(o.pipeline.Vertex(o.routes[edge].To), route.To, route.Does, &m)
			return
		}
		next = o.visit.follow(route)
	}
	next.trace.pending++
	o.underWay[deliveryOf(&m, to)] = next
}

// deliver follows a message into one of a vertex's sinks, and on to the one that gets it if it is rejected.
func (r *recorder) deliver(v *pipeline.Vertex, sink, does string, m *event.Message) *Delivery {
	outcome, redact := r.sinks.Of(sink, m), r.pipeline.Redact
	d := &Delivery{Sink: sink, Does: does, Payload: redact(string(m.Payload)), Writes: map[string]string{}, Rejection: redact(outcome.Rejection)}
	for name, value := range outcome.Writes {
		d.Writes[name] = redact(value)
	}
	if outcome.Passed != nil {
		d.Next = r.deliver(v, r.pipeline.RejectsTarget(v), v.Describe(v.RejectsTo()), outcome.Passed)
	}
	return d
}

func (v *Visit) follow(route *Route) *Visit {
	next := &Visit{Vertex: route.To, Does: route.Does, Depth: v.Depth + 1, trace: v.trace, parent: v}
	for earlier := v; earlier != nil; earlier = earlier.parent {
		if earlier.Vertex == next.Vertex {
			v.trace.revisits++
			break
		}
	}
	next.IsCut = next.Depth >= maxDepth || v.trace.revisits > maxRevisits
	route.Next = next
	return next
}
