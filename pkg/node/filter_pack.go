package node

import (
	"context"
	"fmt"

	"github.com/numastash/numastash/pkg/event"
)

// maxPackReplyBytes leaves room in a reply for the failures of all further events in the pack.
const maxPackReplyBytes = MaxSocketBytes * 3 / 4

var errPackTooLarge = fmt.Errorf("the outputs of its pack exceed the %d MiB that a reply to Numaflow can hold: lower NUMASTASH_PACK_EVENTS", maxPackReplyBytes>>20)

// MapPack is [Mapper.MapAndCopy] for the events of a pack. It gives the outputs of each apart, and all fit one reply to Numaflow.
func (m *Mapper) MapPack(ctx context.Context, events []event.Message, repack func(outputs [][]event.Message)) error {
	return m.MapAndCopy(ctx, events, func(out []event.Message, counts []int32) {
		outputs, total := make([][]event.Message, len(events)), 0
		for i, count := range counts {
			outputs[i], out = out[:count:count], out[count:]
			if size := totalSize(outputs[i]); total+size <= maxPackReplyBytes || len(events) == 1 {
				total += size
			} else {
				outputs[i] = m.refuseInput(ctx, &events[i], errPackTooLarge)
			}
		}
		repack(outputs)
	})
}

func (m *Mapper) refuseInput(ctx context.Context, in *event.Message, reason error) []event.Message {
	e := m.events.Get().(*event.Event)
	defer m.events.Put(e)
	_ = e.Reset(m.withBlindID(ctx, in)) // an event that cannot be parsed fails as text
	return m.refuse(ctx, e, in, reason, nil)
}
