package numaflow

import (
	"time"

	"github.com/cespare/xxhash/v2"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// startThatNames returns what a reducer's reply gives as the start of its window.
//
// Numaflow names an output by that start, the window's end and a position, and drops one whose name it saw
// in the last minute. Positions shift when a replay brings events in another order, and a session's begin anew
// whenever another session of its keys ends. The start serves for nothing but that name, so it carries a
// hash of the output: a repeat is still dropped, and a different output is not.
func startThatNames(m *event.Message, serial uint64) *timestamppb.Timestamp {
	hash := xxhash.NewWithSeed(serial)
	_, _ = hash.WriteString(node.JoinKeys(m.Keys)) // a hash takes all
	_, _ = hash.Write(m.Payload)
	const bits = 47 // a valid timestamp ends with the year 9999
	return timestamppb.New(time.UnixMilli(int64(hash.Sum64() >> (64 - bits))))
}
