// Package chance gives events numbers that look random, and are the same after a replay.
package chance

import (
	"encoding/binary"
	"math/rand/v2"

	"github.com/cespare/xxhash/v2"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// Source draws numbers from 0 up to 1, without 1.
type Source struct {
	seed uint64
	step uint64 // sets it apart from the vertex's other sources, which see the same ids
}

type stepCount struct{}

// New returns a source for one step.
func New(seed int, setup *node.Setup) Source {
	steps, _ := node.Shared(setup, stepCount{}, func() (*uint64, error) { return new(uint64), nil }) // that cannot fail
	*steps++
	return Source{seed: uint64(seed), step: *steps}
}

// OfEvent follows from the event's id. An event without one cannot be replayed, and gets a random number.
func (s Source) OfEvent(e *event.Event) float64 {
	if e.ID().IsZero() {
		return rand.Float64()
	}
	var buffer [32]byte
	return s.OfKey(binary.BigEndian.AppendUint64(e.ID().Append(buffer[:0]), s.step))
}

// OfKey follows from the key and the seed alone, and so is the same in every step and pipeline.
func (s Source) OfKey(key []byte) float64 {
	var hash xxhash.Digest
	hash.ResetWithSeed(s.seed)
	_, _ = hash.Write(key) // it never fails
	return float64(hash.Sum64()>>11) / (1 << 53)
}
