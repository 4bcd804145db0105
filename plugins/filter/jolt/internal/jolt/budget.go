package jolt

import (
	"fmt"

	"github.com/numastash/numastash/pkg/event"
)

// budget bounds time and memory together. A spec that reads or copies the whole for each part
// would otherwise let a small payload ask for a huge amount of either.
type budget struct {
	left     int
	extended bool
}

// What things count as, beside their text. Values count about as much as they take in memory.
const (
	visitBytes     = 8
	valueBytes     = 32
	containerBytes = 128
)

const (
	// Each operation may do this many times the work of copying the payload, so that size alone is never refused.
	copiesPerOperation = 8
	maxPadding         = 100_000
)

// spend reports whether the run may go on.
func (r *run) spend(bytes int) bool {
	r.left -= bytes
	if r.left < 0 {
		r.overdraw()
	}
	return r.err == nil
}

func (r *run) overdraw() {
	if !r.extended { // most payloads never need measuring
		r.extended = true
		r.left += copiesPerOperation * len(r.chain.operations) * sizeOf(r.payload)
	}
	if r.left < 0 && r.err == nil {
		r.err = fmt.Errorf("the work on this payload would exceed the limit of %d bytes (NUMASTASH_MAX_RECORD_BYTES)", r.chain.maxBytes)
	}
}

func sizeOf(v *event.Value) int {
	if v.Kind() < event.Array {
		return valueBytes + len(v.Text())
	}
	size := containerBytes
	for key, child := range v.Members() {
		size += len(key) + sizeOf(child)
	}
	return size
}

// read pays for going through all of a value, and reports whether the run may go on.
func (r *run) read(v *event.Value) bool {
	return r.err == nil && r.spend(sizeOf(v))
}

// copy returns a value that may be put into the result.
func (r *run) copy(v *event.Value) *event.Value {
	if !r.read(v) {
		return r.NewNull()
	}
	return r.Clone(v)
}

// own returns a root that an operation may change.
func (r *run) own(root *event.Value) *event.Value {
	if root == r.payload {
		root = r.Clone(root)
		r.enterRoot(root)
	}
	return root
}

func (r *run) newContainer(kind event.Kind) *event.Value {
	r.spend(containerBytes)
	if kind == event.Array {
		return r.NewArray()
	}
	return r.NewObject()
}

// pad fills an array with nulls up to a length, and reports whether the run may go on.
func (r *run) pad(array *event.Value, length int) bool {
	missing := max(length-array.Len(), 0)
	if missing-1 > maxPadding {
		r.fail(fmt.Errorf("an index would pad an array with more than the limit of %d nulls", maxPadding))
	}
	if r.err != nil || !r.spend(missing*valueBytes) {
		return false
	}
	for range missing {
		array.Append(r.NewNull())
	}
	return true
}
