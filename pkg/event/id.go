package event

import (
	"crypto/sha256"
	"encoding/binary"

	"github.com/cespare/xxhash/v2"

	"github.com/numastash/numastash/pkg/internal/sys/scan"
)

// ID tells an event from every other, and is the same when its source sends it again. It follows from where the
// event lay, and from the way that it has taken. The zero ID is none, and stays so however it is extended.
type ID struct {
	high, low uint64
}

// NewID returns the id of a place, such as one version of a file or a partition of a topic.
func NewID(place string) ID {
	sum := sha256.Sum256([]byte(place))
	return IDFromBytes(sum[:idBytes])
}

const idBytes = 16

// IDFromBytes is the reverse of [ID.Append]. Any other length gives none.
func IDFromBytes(data []byte) ID {
	if len(data) != idBytes {
		return ID{}
	}
	return ID{binary.BigEndian.Uint64(data), binary.BigEndian.Uint64(data[8:])}
}

// IsZero reports whether there is no id.
func (id ID) IsZero() bool {
	return id == ID{}
}

// Extend returns the id of what lies at a position in id's place, or of the output with that index.
func (id ID) Extend(position uint64) ID {
	if id.IsZero() {
		return id
	}
	low := scramble(id.low ^ position)
	return ID{low, scramble(id.high + low)}
}

// ExtendBy is [ID.Extend] with a name or a content in place of a number.
func (id ID) ExtendBy(data []byte) ID {
	if id.IsZero() {
		return id
	}
	return id.Extend(xxhash.Sum64(data))
}

// Plus returns an id for two events together, which does not depend on their order.
func (id ID) Plus(other ID) ID {
	return ID{id.high + other.high, id.low + other.low}
}

// BoundTo hides an id behind a payload, or reveals it again. Revealed with another payload it is another id,
// so someone else's vertex cannot give one id to different events by copying it.
func (id ID) BoundTo(payload []byte) ID {
	if !id.IsZero() {
		id.low ^= xxhash.Sum64(payload)
	}
	return id
}

// scramble is the output function of SplitMix64, which maps different numbers to different ones.
func scramble(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Append appends the id's 16 bytes.
func (id ID) Append(dst []byte) []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, id.high), id.low)
}

// String returns the id as [@metadata][id] has it.
func (id ID) String() string {
	return string(id.AppendHex(make([]byte, 0, 2*idBytes)))
}

// AppendHex appends the text of [ID.String].
func (id ID) AppendHex(dst []byte) []byte {
	for _, part := range [...]uint64{id.high >> 32, id.high, id.low >> 32, id.low} {
		dst = binary.BigEndian.AppendUint64(dst, hexDigits(uint32(part)))
	}
	return dst
}

// hexDigits makes all eight at once, since a sink may write an id for each event.
func hexDigits(n uint32) uint64 {
	digits := uint64(n)
	digits = (digits | digits<<16) & 0x0000ffff0000ffff
	digits = (digits | digits<<8) & 0x00ff00ff00ff00ff
	digits = (digits | digits<<4) & 0x0f0f0f0f0f0f0f0f
	letters := (digits + scan.Ones*6) >> 4 & scan.Ones
	return digits + scan.Ones*'0' + letters*('a'-'0'-10)
}

// RecentIDs finds the events that come again after a restart. Those were among the last to come the first time,
// so it remembers at least the last [RememberedIDs]. Its zero value is empty.
type RecentIDs struct {
	current, previous map[ID]struct{}
}

// RememberedIDs covers several seconds between checkpoints at the full speed of a source.
const RememberedIDs = 400_000

// IsRepeat remembers an id, and reports whether it was known. An event without an id is never a repeat.
func (r *RecentIDs) IsRepeat(id ID) bool {
	if id.IsZero() {
		return false
	}
	if r.current == nil || len(r.current) >= RememberedIDs {
		r.current, r.previous = map[ID]struct{}{}, r.current
	}
	known := len(r.current)
	r.current[id] = struct{}{}
	_, isOlder := r.previous[id]
	return isOlder || len(r.current) == known
}

// Add remembers an id.
func (r *RecentIDs) Add(id ID) {
	r.IsRepeat(id)
}

// Has reports whether an id is remembered.
func (r *RecentIDs) Has(id ID) bool {
	_, isNewer := r.current[id]
	_, isOlder := r.previous[id]
	return isNewer || isOlder
}
