package event

import (
	"slices"
	"sync"
)

// A slice with just this much room is taken to be one of ours.
const (
	batchRoom     = 509
	smallestBatch = 64
)

var batches = sync.Pool{New: func() any { return new([batchRoom]Message) }}

// NewBatch returns an empty slice with room for so many messages. That room may hold old ones, until [TrimBatch].
func NewBatch(count int) []Message {
	if count < smallestBatch || count > batchRoom {
		return make([]Message, 0, count)
	}
	return batches.Get().(*[batchRoom]Message)[:0]
}

// TrimBatch is called when a batch is complete, since a buffer counts messages and not their room.
// It empties that room, and trades a nearly empty slice for one that fits.
func TrimBatch(messages []Message) []Message {
	ClearRest(messages)
	if len(messages) >= cap(messages)/8 {
		return messages
	}
	defer RecycleBatch(messages)
	return slices.Clone(messages)
}

// RecycleBatch takes back a slice that nobody will read again. Copies of its messages stay as they are.
func RecycleBatch(messages []Message) {
	if cap(messages) == batchRoom {
		batches.Put((*[batchRoom]Message)(messages[:batchRoom]))
	}
}

// ClearRest is for a slice that is used again and again. It lets go of the messages that a longer use has left behind its end.
// The next use writes over the others, which is much cheaper than clearing them first.
func ClearRest(messages []Message) {
	rest := messages[len(messages):cap(messages)]
	for i := 0; i < len(rest) && !rest[i].isZero(); i++ {
		rest[i] = Message{}
	}
}
