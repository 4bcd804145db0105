package harness

import (
	"context"
	"slices"
	"time"

	"github.com/numaproj/numaflow-go/pkg/mapper"

	"github.com/numastash/numastash/pkg/event"
)

// MonoVertex has the batch timer of Numaflow's: the sink gets nothing until a batch is full or the timeout
// has passed, and the source is not read before that. It reports each such wait, in place of waiting.
type MonoVertex struct {
	// Source must have NUMAFLOW_MONO_VERTEX_NAME among its variables.
	Source *Source
	// Filters are the transformer and the map, as far as there are any.
	Filters     []*Mapper
	BatchSize   int
	ReadTimeout time.Duration
}

// Next reads, filters and acknowledges one batch. It returns what the sink would get, and how long Numaflow would first wait.
func (m MonoVertex) Next(ctx context.Context) (out []event.Message, wait time.Duration, err error) {
	out, offsets, err := m.Source.Read(ctx, m.BatchSize, m.ReadTimeout)
	if err != nil || len(out) == 0 {
		return nil, 0, err
	}
	for _, filter := range m.Filters {
		outputs, err := filter.Replies(ctx, out)
		if err != nil {
			return nil, 0, err
		}
		out = slices.Concat(outputs...)
	}
	if len(out)%m.BatchSize != 0 { // a message with the drop tag counts
		wait = m.ReadTimeout
	}
	out = slices.DeleteFunc(out, func(m event.Message) bool { return slices.Contains(m.Tags, mapper.DROP) })
	return out, wait, m.Source.Ack(ctx, offsets...)
}
