package node

// MemoryBudget is a window's share of the memory that MAX_HELD_BYTES allows to all. It is released when the window ends.
type MemoryBudget struct {
	of       *Reduction
	reserved int64
	own      int64 // the part that is for the window itself
}

// About what an open window takes besides its accumulator's data. With many keys, that is most of the memory.
const windowBytes = 768

// Reserve counts bytes that an accumulator is about to keep, or fails with an error that names the limit.
func (b *MemoryBudget) Reserve(bytes int) error {
	if b.of.held.Add(int64(bytes)) > b.of.maxHeld {
		b.of.held.Add(-int64(bytes))
		return b.of.errFull
	}
	b.reserved += int64(bytes)
	return nil
}

// absorb leaves one window's share in place of two.
func (b *MemoryBudget) absorb(other *MemoryBudget) {
	b.reserved += other.reserved - other.own
	other.reserved = other.own
}

func (b *MemoryBudget) shrinkTo(bytes int64) {
	b.of.held.Add(bytes - b.reserved)
	b.reserved = bytes
}
