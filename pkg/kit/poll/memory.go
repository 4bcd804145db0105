package poll

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/numastash/numastash/pkg/event"
)

// Key is how a record is known again.
type Key struct {
	// Mark is the record's place in the order that the overlap moves along, such as its time.
	Mark int64
	Hash uint64
}

// KeyOf returns the key of a record. Stored checkpoints depend on its hash.
func KeyOf(mark int64, identity []byte) Key {
	sum := sha256.Sum256(identity)
	return Key{mark, binary.BigEndian.Uint64(sum[:])}
}

// EventID returns the id of a record that is the nth with its key, counted from 1.
func (k Key) EventID(origin event.ID, nth int) event.ID {
	return origin.Extend(uint64(k.Mark)).Extend(k.Hash).Extend(uint64(nth))
}

// Memory is the records that were delivered within an overlap. It counts them, so two equal records
// both arrive, once each. The zero Memory is empty. It is not safe for concurrent use.
//
// A source has two. The one that it reads with starts as a Clone of the other, and gets Rewind before
// each query and Admit for each record. The one in its checkpoint gets Add for each admitted record,
// after the acknowledgement. Both get Forget as the overlap moves on.
type Memory struct {
	counts    map[Key]count
	floor     uint64 // the least mark that is kept, as a rank
	sweptSize int
}

type count struct {
	delivered int32
	met       int32 // since Rewind
}

// rank orders marks so that zero is below all.
func rank(mark int64) uint64 {
	return uint64(mark) ^ 1<<63
}

// Rewind starts a new reading of the records.
func (m *Memory) Rewind() {
	for key, c := range m.counts {
		m.counts[key] = count{delivered: c.delivered}
	}
}

// Admit reports whether a record is new, and then counts it as delivered. It is new if this
// reading has met it more often than it was delivered.
func (m *Memory) Admit(key Key) bool {
	c := m.counts[key]
	c.met++
	m.set(key, count{max(c.met, c.delivered), c.met})
	return c.met > c.delivered
}

// AdmitOnce is [Memory.Admit] for a key that is unique: a second one is always a repeat.
func (m *Memory) AdmitOnce(key Key) bool {
	isNew := m.counts[key].delivered == 0
	m.set(key, count{1, 1})
	return isNew
}

// timesMet is how often this reading has met a key, or 0 if the key is too old to be counted.
func (m *Memory) timesMet(key Key) int {
	if c := m.counts[key]; !m.isForgotten(key, c) {
		return int(c.met)
	}
	return 0
}

// HighestUnmet returns the highest mark of the delivered records that this reading has not met, or [math.MinInt64].
func (m *Memory) HighestUnmet() int64 {
	highest := int64(math.MinInt64)
	for key, c := range m.counts {
		if c.met < c.delivered {
			highest = max(highest, key.Mark)
		}
	}
	return highest
}

// Add counts records as delivered.
func (m *Memory) Add(keys ...Key) {
	for _, key := range keys {
		c := m.counts[key]
		c.delivered++
		m.set(key, c)
	}
}

func (m *Memory) set(key Key, c count) {
	if m.counts == nil {
		m.counts = map[Key]count{}
	}
	if !m.isForgotten(key, c) {
		m.counts[key] = c
	}
}

// Forget drops the records below a mark, which must not be read again. It is cheap enough to call for each record.
func (m *Memory) Forget(below int64) {
	if m.floor = max(m.floor, rank(below)); len(m.counts) > 2*m.sweptSize {
		maps.DeleteFunc(m.counts, m.isForgotten)
		m.sweptSize = len(m.counts)
	}
}

func (m *Memory) isForgotten(key Key, _ count) bool {
	return rank(key.Mark) < m.floor
}

// ForgetUnmet keeps only what this reading has met, and reports whether there was more.
// It is for records that have no order.
func (m *Memory) ForgetUnmet() bool {
	before := len(m.counts)
	maps.DeleteFunc(m.counts, func(_ Key, c count) bool { return c.met == 0 })
	return len(m.counts) < before
}

// Clone returns a copy.
func (m Memory) Clone() Memory {
	m.counts = maps.Clone(m.counts)
	return m
}

const hashBytes = 8

// MarshalJSON gives base64 of each record in order: its mark as a varint's step from the last, and its hash.
func (m Memory) MarshalJSON() ([]byte, error) {
	keys := slices.SortedFunc(maps.Keys(m.counts), func(a, b Key) int { return cmp.Or(cmp.Compare(a.Mark, b.Mark), cmp.Compare(a.Hash, b.Hash)) })
	packed, mark := []byte{}, int64(0)
	for _, key := range keys {
		if c := m.counts[key]; !m.isForgotten(key, c) {
			for range c.delivered {
				packed, mark = binary.BigEndian.AppendUint64(binary.AppendVarint(packed, key.Mark-mark), key.Hash), key.Mark
			}
		}
	}
	return json.Marshal(packed)
}

// UnmarshalJSON reads what [Memory.MarshalJSON] gave.
func (m *Memory) UnmarshalJSON(data []byte) error {
	var packed []byte
	if err := json.Unmarshal(data, &packed); err != nil {
		return err
	}
	*m = Memory{}
	for mark := int64(0); len(packed) > 0; {
		step, length := binary.Varint(packed)
		if length <= 0 || len(packed) < length+hashBytes {
			return errors.New("the list of delivered records is damaged")
		}
		mark += step
		m.Add(Key{mark, binary.BigEndian.Uint64(packed[length:])})
		packed = packed[length+hashBytes:]
	}
	return nil
}
