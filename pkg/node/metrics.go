package node

import "time"

// Metrics gives the [Counters] of a node or step.
type Metrics func(vertex, node, id string) Counters

// Counters adds a piece of work to one node's metrics. It is called from many goroutines at once.
type Counters func(Tally)

// Tally is what happened in one piece of work.
type Tally struct {
	In, Out, Failed, Dropped int
	LossWarnings             int
	Time                     time.Duration
}

func (c Counters) add(t Tally) {
	if c != nil {
		c(t)
	}
}
