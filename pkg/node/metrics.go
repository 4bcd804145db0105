package node

import "time"

// Metrics gives the [Counters] of a node or step.
type Metrics func(Measured) Counters

// Failures gives the function that is told of each failure of a node or step, with a reason that holds no secret.
// That is called from many goroutines at once.
type Failures func(vertex, id string) func(reason string)

// Measured is a node or step that has metrics.
type Measured struct {
	Kind             Kind
	Vertex, Node, ID string
	// TagsLate marks a node that finds late events.
	TagsLate bool
	// Backlog is set for a source. Any goroutine may call it.
	Backlog func() Backlog
}

// Counters adds a piece of work to one node's metrics. It is called from many goroutines at once.
type Counters func(Tally)

// Tally is what happened in one piece of work.
type Tally struct {
	In, Out, Failed, Dropped int
	Rejected, Late           int
	Retries, LossWarnings    int
	Time                     time.Duration
}

func (c Counters) add(t Tally) {
	if c != nil {
		c(t)
	}
}

func (s *Setup) startCounters(d *Definition, id string) Counters {
	if s.host.Metrics != nil {
		*s.counters = s.host.Metrics(Measured{
			Kind: d.Kind, Vertex: s.host.Vertex, Node: d.Name, ID: id,
			TagsLate: d.Kind == KindReducer || d.FailureTag == Late, Backlog: s.backlog,
		})
	}
	return *s.counters
}

// CountRetry counts a failed call that the node will make again in a loop of its own.
// [Output.Retry], a [RetryBudget] and a sink's failed batch need no such call.
func (s *Setup) CountRetry() {
	s.lifecycle.retries.Add(1)
	s.counters.add(Tally{Retries: 1})
}

// Retries is how often the vertex's nodes have tried something again.
func (l *lifecycle) Retries() int64 {
	return l.retries.Load()
}
