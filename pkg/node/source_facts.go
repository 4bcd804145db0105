package node

import (
	"context"

	"github.com/numastash/numastash/pkg/codec"
)

// Streams reports whether the source has no end.
func (f *Feed) Streams() bool {
	return f.output.Streams()
}

// Decoder is the source's codec.
func (f *Feed) Decoder() codec.Decoder {
	return f.output.decoder
}

// Shards is how many replicas must run for all input to be read.
func (f *Feed) Shards() int {
	return f.output.shard.Count
}

// Backlog is the source's own count of waiting messages, or -1.
func (f *Feed) Backlog() int64 {
	return f.backlog.Load()
}

// IsPartitioned is that of the source's [Traits].
func (f *Feed) IsPartitioned() bool {
	return f.traits.Partitioned
}

// IsResumable reports whether the source is [Resumable].
func (f *Feed) IsResumable() bool {
	_, ok := f.source.(Resumable)
	return ok
}

func (f *Feed) isIdle() bool {
	return !f.listens() && (f.traits.CheckShards != nil || !f.IsPartitioned()) && f.output.shard.Index >= f.output.shard.Count
}

// Partitions returns those that this replica reads, and how many there are, or 0 if that is unknown.
func (f *Feed) Partitions() (active []int32, total int32) {
	if now := f.partitions.Load(); now != nil {
		return now.active, now.total
	}
	if f.traits.Partitioned {
		return nil, 0
	}
	if f.listens() {
		return []int32{int32(f.output.shard.Index)}, 0
	}
	if !f.isIdle() {
		active = []int32{int32(f.output.shard.Index)}
	}
	return active, int32(f.Shards())
}

// StateURL is the store of the source's checkpoint, or "".
func (f *Feed) StateURL() string {
	return f.store.url()
}

// Connect tries the source's upstream and its store.
func (f *Feed) Connect(ctx context.Context) error {
	connector, _ := f.source.(Connector)
	return f.output.variables.RedactError(f.store.connect(ctx, connector))
}
