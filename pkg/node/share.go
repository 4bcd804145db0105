package node

import "sync/atomic"

// Share makes the source that embeds it [Partitioned]. Its zero value has no partitions yet.
type Share struct {
	now atomic.Pointer[partitions]
}

type partitions struct {
	active []int32
	total  int32
}

// SetPartitions says which partitions this replica reads from now on, and how many there are.
// Numaflow keeps 16 bits of a partition's number.
func (s *Share) SetPartitions(active []int32, total int) {
	s.now.Store(&partitions{active, int32(total)})
}

// Partitions returns what was set last.
func (s *Share) Partitions() (active []int32, total int32) {
	if now := s.now.Load(); now != nil {
		return now.active, now.total
	}
	return nil, 0
}
