package node

import (
	"context"

	"github.com/numastash/numastash/pkg/event"
)

// Traits are the facts of a node that depend on its settings. Its constructor sets them, in [Setup].Traits.
type Traits struct {
	FilterTraits
	SourceTraits
	// KeepsNothing says that a filter, a sink or a source's Enrich holds on to no text of an event once it has returned, unless it has cloned that.
	// Where all filters and sinks in a process say so, a source uses its memory again. If in doubt, leave it unset.
	KeepsNothing bool
}

// FilterTraits are those of a filter.
type FilterTraits struct {
	// Waits says that it may wait for something, such as a server. Any other filter is given no
	// more events at once than there are cores, so that its timeouts measure its own work.
	Waits bool
	// Ordered asks for one event at a time, in the order in which they reach the replica.
	Ordered bool
	// SharesState says that another step may see what this one has done for an earlier event, as through a database.
	// Where a vertex has two such steps, each event passes all steps before the next starts, even beside a [GroupFilter].
	SharesState bool
	// Undecorated says which of an event's outputs, counted from 0, ADD_FIELD and the like leave alone.
	Undecorated func(output int) bool
	// FailureTag takes the place of the one in its [Info].
	FailureTag string
	// Labels are for edges to choose by. validate refuses one that no edge takes.
	Labels []string
	// Tags are those that it, or a source, gives beside its failure tag and its labels. validate refuses an edge for a tag that nothing gives.
	Tags Tags
	// Steps are those that it runs, whose failures are then its own. It returns the error of [Step.Apply] at once.
	Steps []*Step
	// Masks says that it hides fields, as package masking does. Its errors must not quote the event. An input that it fails on, or that a
	// parser has failed on before it, leaves the vertex sealed with SealKey. The vertex's other steps then log nothing that could come from an event.
	Masks   bool
	SealKey SealKey
	// Encrypts says that what it hides is meant to be got back. validate refuses two vertices in a row that do, since the first replaces copies in the second's fields.
	Encrypts bool
	// Discards is told of each field that REMOVE_FIELD names and no other common option reads, so that the filter need not copy it.
	// If it returns true, the filter removes the field itself, and what it then puts in that place stays.
	Discards func(field event.Ref) bool
}

// SealKey gives the key that events are sealed with. It fails only when ctx ends or a [RetryBudget] ends the run.
type SealKey func(ctx context.Context) ([]byte, error)

// SourceTraits are those of a source.
type SourceTraits struct {
	// Bounded makes batch the default MODE, as an END does.
	Bounded bool
	// Partitioned says that the upstream has parts that are each in order, and so need a watermark each: see [Output.SetPartitions].
	// Without CheckShards, all replicas read, and the upstream shares the parts out among them, as Kafka does.
	Partitioned bool
	// CheckShards is set by a source that keeps no checkpoint and splits its work by [Output.Shard].
	// It says why these settings allow only one shard, or returns nil.
	CheckShards func() error
	// KeepsOriginal makes true the default of KEEP_ORIGINAL, as it is in Logstash under ECS.
	KeepsOriginal bool
	// Listener is for a source that [Info].Listens.
	Listener ListenerTraits
}

// ListenerTraits are those of a source that waits for senders.
type ListenerTraits struct {
	// Ports are those that a Service must lead to, as in 514/UDP.
	Ports []string
	// MaxFrameBytes, if set, is the limit on one record, and FrameLimit its name in an error.
	MaxFrameBytes int
	FrameLimit    string
	// CannotResend says that senders never learn whether an event has arrived.
	CannotResend bool
	// EnrichSample is [Output].Enrich for the samples of test and trace.
	EnrichSample func(*event.Event)
}
