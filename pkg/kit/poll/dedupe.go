package poll

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"iter"
	"math"
	"slices"
	"sort"

	"github.com/numastash/numastash/pkg/event"
)

// Key is how a record is known again.
type Key struct {
	// Cursor is the record's place in the order that the overlap moves along, such as its time.
	Cursor int64
	Hash   uint64
}

// KeyOf returns the key of a record. Stored checkpoints depend on its hash.
func KeyOf(cursor int64, identity []byte) Key {
	sum := sha256.Sum256(identity)
	return Key{cursor, binary.BigEndian.Uint64(sum[:])}
}

// EventID returns the id of a record that is the nth with its key, counted from 1.
func (k Key) EventID(upstream event.ID, nth int) event.ID {
	return upstream.Extend(uint64(k.Cursor)).Extend(k.Hash).Extend(uint64(nth))
}

func compareKeys(a, b Key) int {
	return cmp.Or(cmp.Compare(a.Cursor, b.Cursor), cmp.Compare(a.Hash, b.Hash))
}

// fold halves the size of a key for use in a map.
func (k Key) fold() uint64 {
	const spread = 0x9e3779b97f4a7c15
	return k.Hash + spread*uint64(k.Cursor)
}

// NoCursor is below every cursor.
const NoCursor = math.MinInt64

// DedupeSet is the delivered records that a query may give again. It counts them, so two equal records both arrive, once each.
// The zero DedupeSet is empty. It is not safe for concurrent use.
//
// A source calls Rewind before each reading, Admit for each record, and Forget as the overlap moves on.
// No key is ever written over, so a plain copy is a snapshot, which goes into the checkpoint once all before it is acknowledged.
type DedupeSet struct {
	known []Key  // from before this reading, sorted
	met   []bool // which of those this reading has given

	fresh       []Key // from this reading
	isUnordered bool  // fresh is, by cursor
	// freshCounts counts all of fresh, or only those of the last cursor while they come in order.
	freshCounts map[uint64]int32
}

// NewDedupeSet takes over the keys of delivered records.
func NewDedupeSet(keys []Key) DedupeSet {
	slices.SortFunc(keys, compareKeys)
	return DedupeSet{known: keys, met: make([]bool, len(keys))}
}

// Rewind starts a new reading of the records.
func (s *DedupeSet) Rewind() {
	if len(s.fresh) == 0 {
		*s = DedupeSet{known: s.known, met: make([]bool, len(s.known))}
		return
	}
	*s = NewDedupeSet(slices.Concat(s.known, s.fresh))
}

// Admit counts a record as delivered, and returns which of the equal ones it is, from 1.
// It returns 0 for a repeat: a record that this reading has not given more often than it was delivered.
func (s *DedupeSet) Admit(key Key) (nth int) {
	first, _ := slices.BinarySearchFunc(s.known, key, compareKeys)
	rest := s.known[first:]
	// Of equal keys, those that were met come first.
	met := sort.Search(len(rest), func(i int) bool { return rest[i] != key || !s.met[first+i] })
	if met < len(rest) && rest[met] == key {
		s.met[first+met] = true
		return 0
	}
	count := s.countFresh(key) + 1
	s.fresh = append(s.fresh, key)
	s.freshCounts[key.fold()] = count
	return met + int(count)
}

// countFresh returns how often this reading has admitted a key.
func (s *DedupeSet) countFresh(key Key) int32 {
	const mostReused = 8 // clearing a map takes as long as it once was large
	switch last := len(s.fresh) - 1; {
	case last < 0:
		s.freshCounts = map[uint64]int32{}
	case s.isUnordered || key.Cursor == s.fresh[last].Cursor:
	case key.Cursor < s.fresh[last].Cursor:
		s.isUnordered, s.freshCounts = true, map[uint64]int32{}
		for _, earlier := range s.fresh {
			s.freshCounts[earlier.fold()]++
		}
	case len(s.freshCounts) > mostReused:
		s.freshCounts = map[uint64]int32{}
	default:
		clear(s.freshCounts)
	}
	return s.freshCounts[key.fold()]
}

// AdmitOnce is [DedupeSet.Admit] for a key that is unique: a second one is always a repeat.
func (s *DedupeSet) AdmitOnce(key Key) (nth int) {
	if i, isKnown := slices.BinarySearchFunc(s.known, key, compareKeys); isKnown {
		s.met[i] = true
		return 0
	}
	if s.countFresh(key) > 0 {
		return 0
	}
	return s.Admit(key)
}

// WasDelivered reports whether a record was delivered before this reading.
func (s *DedupeSet) WasDelivered(key Key) bool {
	_, found := slices.BinarySearchFunc(s.known, key, compareKeys)
	return found
}

// Len is the number of records.
func (s *DedupeSet) Len() int {
	return len(s.known) + len(s.fresh)
}

// Keys gives the records in the order of their cursors.
func (s *DedupeSet) Keys() iter.Seq[Key] {
	return merge(s.known, s.orderedFresh())
}

func (s *DedupeSet) orderedFresh() []Key {
	if s.isUnordered {
		return slices.SortedFunc(slices.Values(s.fresh), compareKeys)
	}
	return s.fresh
}

func merge(a, b []Key) iter.Seq[Key] {
	return func(yield func(Key) bool) {
		for a, b := a, b; len(a)+len(b) > 0; a = a[1:] {
			if len(a) == 0 || len(b) > 0 && b[0].Cursor < a[0].Cursor {
				a, b = b, a
			}
			if !yield(a[0]) {
				return
			}
		}
	}
}

// CursorOfLast returns the least cursor among the count highest records, or [NoCursor] if there are fewer.
func (s *DedupeSet) CursorOfLast(count int) (cursor int64) {
	if s.Len() < count {
		return NoCursor
	}
	a, b := s.known, s.orderedFresh()
	for range count {
		if len(a) == 0 || len(b) > 0 && b[len(b)-1].Cursor > a[len(a)-1].Cursor {
			a, b = b, a
		}
		cursor, a = a[len(a)-1].Cursor, a[:len(a)-1]
	}
	return cursor
}

// Forget drops the records below a cursor, which must not be read again, and gives them in order.
func (s *DedupeSet) Forget(below int64) iter.Seq[Key] {
	s.fresh, s.isUnordered = s.orderedFresh(), false
	passed := func(keys []Key) []Key {
		return keys[:sort.Search(len(keys), func(i int) bool { return keys[i].Cursor >= below })]
	}
	known, fresh := passed(s.known), passed(s.fresh)
	s.known, s.met, s.fresh = s.known[len(known):], s.met[len(known):], s.fresh[len(fresh):]
	return merge(known, fresh)
}

// ForgetUnmet ends a reading that has given all records: one that it lacked is new if it comes back.
// It returns the highest cursor that it drops, or [NoCursor].
func (s *DedupeSet) ForgetUnmet() (highest int64) {
	highest = NoCursor
	if !slices.Contains(s.met, false) {
		return highest
	}
	var kept []Key
	for i, key := range s.known {
		if s.met[i] {
			kept = append(kept, key)
		} else {
			highest = key.Cursor
		}
	}
	s.known, s.met = kept, slices.Repeat([]bool{true}, len(kept))
	return highest
}

const hashBytes = 8

// MarshalJSON gives base64 of each record in order: its cursor as a varint's step from the last, and its hash.
func (s DedupeSet) MarshalJSON() ([]byte, error) {
	packed, cursor := []byte{}, int64(0)
	for _, key := range slices.SortedFunc(s.Keys(), compareKeys) {
		packed = binary.AppendVarint(packed, key.Cursor-cursor)
		packed = binary.BigEndian.AppendUint64(packed, key.Hash)
		cursor = key.Cursor
	}
	return json.Marshal(packed)
}

// UnmarshalJSON reads what [DedupeSet.MarshalJSON] gave.
func (s *DedupeSet) UnmarshalJSON(data []byte) error {
	var packed []byte
	if err := json.Unmarshal(data, &packed); err != nil {
		return err
	}
	var keys []Key
	for cursor := int64(0); len(packed) > 0; {
		step, length := binary.Varint(packed)
		if length <= 0 || len(packed) < length+hashBytes {
			return errors.New("the list of delivered records is damaged")
		}
		cursor += step
		keys = append(keys, Key{cursor, binary.BigEndian.Uint64(packed[length:])})
		packed = packed[length+hashBytes:]
	}
	*s = NewDedupeSet(keys)
	return nil
}
