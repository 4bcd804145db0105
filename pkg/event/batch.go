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

// NewBatch returns an empty slice with room for so many messages.
func NewBatch(count int) []Message {
	if count < smallestBatch || count > batchRoom {
		return make([]Message, 0, count)
	}
	return batches.Get().(*[batchRoom]Message)[:0]
}

// TrimBatch trades a nearly empty slice for one that fits, since a buffer counts messages and not their room.
func TrimBatch(messages []Message) []Message {
	if len(messages) >= cap(messages)/8 {
		return messages
	}
	defer RecycleBatch(messages)
	return slices.Clone(messages)
}

// RecycleBatch takes back a slice that nobody will read again. Copies of its messages stay as they are.
func RecycleBatch(messages []Message) {
	if cap(messages) == batchRoom {
		clear(messages)
		batches.Put((*[batchRoom]Message)(messages[:batchRoom]))
	}
}
