package studio

import (
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/numastash/numastash/pkg/internal/host/runner"
	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

const (
	readingInterval = time.Second
	keptReadings    = 120
)

// Live watches a pipeline that runs in this process.
type Live struct {
	revision *revision
	reasons  reasons
	taps     map[place]*tap // one for each edge

	mu       sync.Mutex
	readings []reading // the oldest first
	hasEnded bool
}

// reading is the run's counts at one time.
type reading struct {
	// At is in milliseconds since the run began.
	At     int64              `json:"at"`
	Gauges map[place]gaugeSet `json:"gauges"`
}

// gaugeSet is of a box. An edge has only In.
type gaugeSet struct {
	In      int64 `json:"in"`
	Out     int64 `json:"out,omitempty"`
	Failed  int64 `json:"failed,omitempty"`
	Dropped int64 `json:"dropped,omitempty"`
	Retries int64 `json:"retries,omitempty"`
	// Backlog is what waits in its buffer, or for a source what it has not seen acknowledged.
	Backlog      int64   `json:"backlog,omitempty"`
	BacklogBytes int64   `json:"backlogBytes,omitempty"`
	LagSeconds   float64 `json:"lagSeconds,omitempty"`
}

// NewLive takes a pipeline that was read with its outlines.
func NewLive(p *pipeline.Pipeline, findings []pipeline.Finding) *Live {
	l := &Live{revision: newRevision([]string{p.At.File}, []*pipeline.Pipeline{p}, findings), taps: map[place]*tap{}}
	l.revision.view.IsLive = true
	for _, box := range l.revision.graph.Boxes {
		for _, arrow := range box.Arrows {
			l.taps[edgePlace(box.Name, arrow.To)] = &tap{}
		}
	}
	return l
}

// Failures is the [node.Failures] of the run's host.
func (l *Live) Failures(label, id string) func(reason string) {
	box := l.revision.graph.BoxOf(label)
	add := l.reasons.of(box, l.revision.pipeline.Redact(id))
	if masker := l.maskerFrom(box); masker != "" {
		unquoted := "the reason is not shown, since it may quote what " + masker + " masks"
		return func(string) { add(unquoted) }
	}
	return func(reason string) { add(reason) }
}

// maskerFrom names the vertex that has yet to mask the events which enter a box, or is "".
func (l *Live) maskerFrom(box string) string {
	p := l.revision.pipeline
	if v := p.Vertex(box); v != nil {
		if masker := p.MaskerFrom(v); masker != nil {
			return masker.Name
		}
	}
	return ""
}

// Watch takes a run that is not yet waited for, and reads its counts until stop is called.
func (l *Live) Watch(run *runner.Run) (stop func()) {
	for _, stage := range run.Stages {
		l.attachTaps(stage)
	}
	start, ended := time.Now(), make(chan struct{})
	l.read(run, start)
	var reading sync.WaitGroup
	reading.Go(func() {
		for ticks := time.Tick(readingInterval); ; {
			select {
			case <-ticks:
				l.read(run, start)
			case <-ended:
				return
			}
		}
	})
	return func() {
		close(ended)
		reading.Wait()
		l.read(run, start)
		l.mu.Lock()
		defer l.mu.Unlock()
		l.hasEnded = true
	}
}

func (l *Live) read(run *runner.Run, start time.Time) {
	gauges := map[place]gaugeSet{}
	for _, status := range run.Status() {
		box := l.revision.graph.BoxOf(status.Name)
		isTransformer := status.Name == pipeline.Label(box, wire.Transformer)
		gauges[boxPlace(box)] = gauges[boxPlace(box)].plus(status, isTransformer)
	}
	for edge, t := range l.taps {
		gauges[edge] = gaugeSet{In: t.passed.Load()}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	at := time.Since(start).Milliseconds()
	if len(l.readings) > 0 {
		at = max(at, l.readings[len(l.readings)-1].At+1) // the page tells them apart by that
	}
	l.readings = append(l.readings[max(0, len(l.readings)-keptReadings+1):], reading{At: at, Gauges: gauges})
}

// plus adds a stage to its box. A transformer comes after its source, and gets that one's outputs.
func (g gaugeSet) plus(status runner.Status, isTransformer bool) gaugeSet {
	if isTransformer {
		g.Out, g.Failed = 0, 0
	} else {
		g.In += status.In
		g.Backlog += int64(status.Waiting)
	}
	g.Out += status.Out
	g.Failed += status.Failed
	g.Dropped += status.Dropped + status.Unrouted
	if status.Retries != nil {
		g.Retries += *status.Retries
	}
	if backlog := status.Backlog; backlog != nil {
		g.Backlog, g.BacklogBytes, g.LagSeconds = backlog.Events, backlog.Bytes, backlog.Lag.Seconds()
	}
	return g
}

type liveView struct {
	Readings []reading `json:"readings"`
	Reasons  []reason  `json:"reasons"`
	HasEnded bool      `json:"hasEnded"`
}

// show gives the readings from a time on.
func (l *Live) show(r *http.Request) (liveView, error) {
	from, _ := strconv.ParseInt(r.FormValue("from"), 10, 64) // without one, it is all of them
	view := liveView{Readings: []reading{}, Reasons: l.reasons.commonest(concealerOf(l.revision.pipeline))}
	l.mu.Lock()
	defer l.mu.Unlock()
	if first := slices.IndexFunc(l.readings, func(r reading) bool { return r.At >= from }); first >= 0 {
		view.Readings = slices.Clone(l.readings[first:])
	}
	view.HasEnded = l.hasEnded
	return view, nil
}
