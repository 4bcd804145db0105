// Package trace runs sample events through a pipeline, and records what happens to each.
package trace

import (
	"encoding/json"
	"time"

	"github.com/numastash/numastash/pkg/internal/tool/diff"
)

// Trace is the path of one event of the sample, or of one result of a window. It holds no secret of the pipeline.
type Trace struct {
	Number    int       `json:"number"`             // counts the sample's events from 1; it is 0 for a window's result
	WindowEnd time.Time `json:"windowEnd,omitzero"` // of a window's result
	Payload   string    `json:"payload"`
	// Visit is to the vertex at which the event enters, or to the reducer that made it.
	Visit *Visit `json:"visit"`
	// IsBrief says that its visits have only the steps that failed, in one list and without their notes and effects.
	IsBrief bool `json:"-"`

	pending, revisits int // visits that have not ended, and those that closed a cycle
}

// Visit is what one vertex did with one event.
type Visit struct {
	Vertex string `json:"vertex"`
	Does   string `json:"does"`
	Depth  int    `json:"depth"` // how many vertices came before
	// IsCut says that the event is taken to circle without end, and was not followed into the vertex.
	IsCut bool `json:"isCut"`
	// IsWindowed says that a reducer put the event into the windows of EventTime.
	IsWindowed bool      `json:"isWindowed"`
	EventTime  time.Time `json:"-"`
	// Work has the vertex's filter as its one step, and what the vertex itself has to say.
	Work    Step      `json:"work"`
	Outputs []*Output `json:"outputs,omitempty"`

	trace  *Trace
	parent *Visit
}

// Step is what a filter, or a step of a chain, did with one event.
type Step struct {
	ID      string  `json:"id"`
	Notes   Notes   `json:"notes,omitempty"`
	Steps   []*Step `json:"steps,omitempty"`
	Failure string  `json:"failure,omitempty"` // the reason, if it failed
	Dropped bool    `json:"dropped,omitempty"`
	// Effects has one for each event that came of it. What the steps inside did is not repeated.
	Effects []Effect `json:"effects,omitempty"`
}

// Notes are made when they are read, since some take far longer than their step.
type Notes []func() []string

// Lines makes the notes.
func (n Notes) Lines() (lines []string) {
	for _, note := range n {
		lines = append(lines, note()...)
	}
	return lines
}

// MarshalJSON writes the lines.
func (n Notes) MarshalJSON() ([]byte, error) {
	return json.Marshal(n.Lines())
}

// Effect is how a step changed an event, or how one that it made differs from its input.
type Effect struct {
	IsNew       bool          `json:"isNew,omitempty"`
	ChangesKeys bool          `json:"changesKeys,omitempty"`
	Changes     []diff.Change `json:"changes,omitempty"`
	Keys        []string      `json:"keys,omitempty"`
}

// Output is an event that leaves a vertex.
type Output struct {
	Payload string   `json:"payload"`
	Tags    []string `json:"tags,omitempty"`
	// Routes are the ways on that were tried, in order.
	Routes []Route `json:"routes,omitempty"`
}

// Route is an edge or a bypass.
type Route struct {
	To         string `json:"to"`
	Does       string `json:"does"`
	Conditions string `json:"conditions"` // in words
	IsTaken    bool   `json:"isTaken"`
	Next       *Visit `json:"next,omitempty"` // nil unless it is taken, and leads to a map or reducer
	// Delivery is nil unless it is taken, and leads to a sink.
	Delivery *Delivery `json:"delivery,omitempty"`
}

// Delivery is what a sink would do with an event.
type Delivery struct {
	Sink    string            `json:"sink"`
	Does    string            `json:"does"`
	Payload string            `json:"payload"`
	Writes  map[string]string `json:"writes"`
	// Rejection is the reason, if the sink would reject the event. Next is nil if that would block it.
	Rejection string    `json:"rejection,omitempty"`
	Next      *Delivery `json:"next,omitempty"`
}
