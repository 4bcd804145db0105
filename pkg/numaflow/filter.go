package numaflow

import (
	"context"

	"github.com/numaproj/numaflow-go/pkg/mapper"
	"github.com/numaproj/numaflow-go/pkg/sourcetransformer"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

// ServeMap serves a filter as a unary map, or in the place of a transformer. The batch and stream maps would erase the user metadata.
func (p Pod) ServeMap(ctx context.Context, filter *node.Mapper) error {
	if p.role == wire.Transformer {
		return p.ServeTransformer(ctx, filter)
	}
	repack := packByRanges
	if p.isMonoVertex {
		repack = packByTags
	}
	var padding padder
	handle := func(ctx context.Context, keys []string, d mapper.Datum) mapper.Messages {
		outputs, mark, err := p.mapOne(ctx, filter, keys, d, repack)
		if err != nil {
			return mapper.Messages{mapper.MessageToNack(nil)}
		}
		replies := make(mapper.Messages, len(outputs))
		for i := range outputs {
			m := &outputs[i]
			replies[i] = mapper.NewMessage(m.Payload).WithKeys(m.Keys).WithTags(m.Tags).WithUserMetadata(userMetadata(m))
		}
		for range padding.drops(mark, len(outputs)) {
			replies = append(replies, mapper.MessageToDrop())
		}
		return replies
	}
	return serve(ctx, mapper.NewServer(mapper.MapperFunc(handle),
		mapper.WithSockAddr(wire.Map.Endpoint().Socket(p.socketDir)), mapper.WithServerInfoFilePath(wire.Map.Endpoint().InfoFile(p.socketDir))))
}

// ServeTransformer serves a filter as a source's transformer.
func (p Pod) ServeTransformer(ctx context.Context, filter *node.Mapper) error {
	var padding padder
	handle := func(ctx context.Context, keys []string, d sourcetransformer.Datum) sourcetransformer.Messages {
		outputs, mark, err := p.mapOne(ctx, filter, keys, d, packByTags)
		if err != nil {
			return sourcetransformer.Messages{sourcetransformer.MessageToNack(d.EventTime(), nil)}
		}
		replies := make(sourcetransformer.Messages, len(outputs))
		for i := range outputs {
			m := mark.putOn(outputs[i]) // for a map that follows, which gets the dropped messages too
			replies[i] = sourcetransformer.NewMessage(m.Payload, m.EventTime).WithKeys(m.Keys).WithTags(m.Tags).WithUserMetadata(userMetadata(m))
		}
		for range padding.drops(mark, len(outputs)) {
			replies = append(replies, sourcetransformer.MessageToDrop(filter.TimeOfDrop(d.EventTime())).WithUserMetadata(userMetadata(mark.putOn(event.Message{}))))
		}
		return replies
	}
	return serve(ctx, sourcetransformer.NewServer(sourcetransformer.SourceTransformFunc(handle),
		sourcetransformer.WithSockAddr(wire.Transformer.Endpoint().Socket(p.socketDir)), sourcetransformer.WithServerInfoFilePath(wire.Transformer.Endpoint().InfoFile(p.socketDir))))
}

// repacker makes the packs that answer a pack, given the outputs of each of its events.
type repacker func(outputs [][]event.Message, maxBytes int) []event.Message

func (p Pod) mapOne(ctx context.Context, filter *node.Mapper, keys []string, d datum, repack repacker) ([]event.Message, batchMark, error) {
	growStack(0)
	in := fromDatum(keys, d)
	mark := takeBatchMark(&in)
	events, err := p.unpack(in, d)
	if err != nil {
		return nil, mark, err
	}
	if !isPack(&in) {
		outputs, _, err := filter.Map(ctx, events)
		return outputs, mark, err
	}
	var packs []event.Message
	err = filter.MapPack(ctx, events, func(outputs [][]event.Message) {
		if p.edgeTags != nil {
			keepTags(outputs, p.edgeTags)
		}
		packs = repack(outputs, p.maxMessageBytes)
	})
	return packs, mark, err
}

// growStack takes at once the stack that a chain needs. The SDK starts a goroutine for each message, and
// to move its stack twice from deep inside a filter costs as much as the filter's work.
//
//go:noinline
func growStack(i int) byte {
	var frame [4 << 10]byte
	return frame[i]
}
