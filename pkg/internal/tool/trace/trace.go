// Package trace runs sample events through a pipeline, and records what happens to each.
package trace

import (
	"time"

	"github.com/numastash/numastash/pkg/internal/tool/diff"
)

// Trace is the path of one event of the sample, or of one result of a window. It holds no secret of the pipeline.
type Trace struct {
	Number    int       // counts the sample's events from 1; it is 0 for a window's result
	WindowEnd time.Time // of a window's result
	Payload   string
	// Visit is to the vertex at which the event enters, or to the reducer that made it.
	Visit *Visit

	pending, revisits int // visits that have not ended, and those that closed a cycle
}

// Visit is what one vertex did with one event.
type Visit struct {
	Vertex, Does string
	Depth        int // how many vertices came before
	// IsCut says that the event is taken to circle without end, and was not followed into the vertex.
	IsCut bool
	// IsWindowed says that a reducer put the event into the windows of EventTime.
	IsWindowed bool
	EventTime  time.Time
	// Work has the vertex's filter as its one step, and what the vertex itself has to say.
	Work    Step
	Outputs []*Output

	trace  *Trace
	parent *Visit
}

// Step is what a filter, or a step of a chain, did with one event.
type Step struct {
	ID      string
	Notes   []string
	Steps   []*Step
	Failure string // the reason, if it failed
	Dropped bool
	// Effects has one for each event that came of it. What the steps inside did is not repeated.
	Effects []Effect
}

// Effect is how a step changed an event, or how one that it made differs from its input.
type Effect struct {
	IsNew       bool
	Changes     []diff.Change
	ChangesKeys bool
	Keys        []string
}

// Output is an event that leaves a vertex.
type Output struct {
	Payload string
	Tags    []string
	// Routes are the ways on that were tried, in order.
	Routes []Route
}

// Route is an edge or a bypass.
type Route struct {
	To, Does   string
	Conditions string // in words
	IsTaken    bool
	Next       *Visit // nil unless it is taken, and leads to a map or reducer
	// Delivery is nil unless it is taken, and leads to a sink.
	Delivery *Delivery
}

// Delivery is what a sink would do with an event.
type Delivery struct {
	Sink, Does, Payload string
	Writes              map[string]string
	// Rejection is the reason, if the sink would reject the event. Next is nil if that would block it.
	Rejection string
	Next      *Delivery
}
