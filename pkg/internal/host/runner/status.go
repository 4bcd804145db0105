package runner

import (
	"github.com/numastash/numastash/pkg/internal/engine/flow"
	"github.com/numastash/numastash/pkg/node"
)

// Status is how far the shards of a stage are.
type Status struct {
	Name string
	flow.Counts
	// Waiting is how many messages are in its buffer.
	Waiting int
	// Retries is nil for a node in another process, and for most of Numaflow's own.
	Retries *int64
	// Backlog is nil but for a source that measures it.
	Backlog *node.Backlog
}

// Status may be called while the pipeline runs.
func (r *Run) Status() (all []Status) {
	for _, v := range r.vertices() {
		all = append(all, v.status())
	}
	return all
}

func (v vertex) status() Status {
	status := Status{Name: v[0].Name, Counts: v.counts()}
	var retries int64
	var backlog node.Backlog
	for _, shard := range v {
		status.Waiting += shard.Waiting()
		for _, part := range []any{shard.Source, shard.Mapper, shard.Sink} {
			if counter, counts := part.(interface{ Retries() int64 }); counts {
				retries += counter.Retries()
				status.Retries = &retries
			}
		}
		if feed, measures := shard.Source.(interface{ MeasureBacklog() node.Backlog }); measures {
			backlog = backlog.Plus(feed.MeasureBacklog())
			status.Backlog = &backlog
		}
	}
	return status
}
