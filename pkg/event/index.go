package event

import (
	"hash/maphash"
	"math/bits"
)

// index finds the members of a wide object. It is a hash table of their positions, each plus one, and is at most half full.
type index []int32

// Data cannot choose keys that collide.
var seed = maphash.MakeSeed()

// slot returns where a key's position is, or where it would go.
func (x index) slot(key string, members []member) *int32 {
	for i := maphash.String(seed, key); ; i++ {
		if slot := &x[i&uint64(len(x)-1)]; *slot == 0 || members[*slot-1].key == key {
			return slot
		}
	}
}

func (x *index) build(members []member) {
	*x = append((*x)[:0], make(index, 4<<bits.Len(uint(len(members))))...)
	for i := range members {
		*x.slot(members[i].key, members) = int32(i + 1)
	}
}

// addLast takes in a member that was appended.
func (x *index) addLast(members []member) {
	if 2*len(members) > len(*x) {
		x.build(members)
	} else {
		*x.slot(members[len(members)-1].key, members) = int32(len(members))
	}
}
