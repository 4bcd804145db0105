package journal

// Batch is encoded events, by the prefix of the object that each belongs in. The zero Batch is empty.
type Batch struct {
	Groups   []*Group
	byPrefix map[string]*Group
	bytes    int
}

// Group is the events of a batch that have one prefix.
type Group struct {
	Prefix string
	Data   []byte
	// Events are their numbers, as [Batch.Add] got them.
	Events []int
	ends   []int
}

// Add copies an event into the batch.
func (b *Batch) Add(prefix string, number int, encoded []byte) {
	group := b.byPrefix[prefix]
	if group == nil {
		if b.byPrefix == nil {
			b.byPrefix = map[string]*Group{}
		}
		group = &Group{Prefix: prefix}
		b.Groups, b.byPrefix[prefix] = append(b.Groups, group), group
	}
	group.Data = append(group.Data, encoded...)
	group.Events, group.ends = append(group.Events, number), append(group.ends, len(group.Data))
	b.bytes += len(encoded)
}

// A piece is read back whole, so it is kept small.
const maxPieceBytes = 1 << 20

// cut splits the group between events: where an object of that size fills up, given what the open one holds.
func (g *Group) cut(held, size int) (pieces [][]byte) {
	var start, end int
	for _, next := range g.ends {
		length := next - end
		overflows := size > 0 && held+length > size
		if end > start && (overflows || next-start > maxPieceBytes) {
			pieces, start = append(pieces, g.Data[start:end]), end
		}
		if overflows {
			held = 0
		}
		held, end = held+length, next
	}
	return append(pieces, g.Data[start:])
}
