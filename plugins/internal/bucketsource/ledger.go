package bucketsource

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/state"
)

// objectID stands for a key and an ETag. No time could: an object may appear with any, since
// that of a multipart upload is the time at which it began.
type objectID uint64

func identify(key, etag string) objectID {
	sum := sha256.Sum256([]byte(key + "\x00" + etag))
	return objectID(binary.BigEndian.Uint64(sum[:]))
}

type progress uint8

const (
	unread   progress = iota
	sent              // but not acknowledged
	stored            // all of it is acknowledged
	deleting          // the same, and in the deleter's hands
	damaged           // the same, but some of it could not be read
	refused           // unread, and the log has said why
	archived          // unread, and an event has said why
)

type standing struct {
	progress progress
	listing  uint32 // the last in which the object was
}

// ledger knows how far each object is. It holds only those that are still listed.
type ledger struct {
	mu      sync.Mutex
	objects map[objectID]standing
	partial map[objectID]codec.Position
	span    span
	listing uint32
}

// span is the dates that prefixes were listed for, but for the lookback.
type span struct {
	Began time.Time `json:"began,omitzero"`
	// Finished is the start of the last listing of which all is acknowledged.
	Finished time.Time `json:"finished,omitzero"`
}

// saved is the ledger in a checkpoint. The ids are eight bytes each, big-endian and sorted.
type saved struct {
	span
	Partial  map[objectID]codec.Position `json:"partial,omitempty"`
	Damaged  []byte                      `json:"damaged,omitempty"`
	Archived []byte                      `json:"archived,omitempty"`
	Stored   []byte                      `json:"stored,omitempty"`
}

func newLedger() *ledger {
	return &ledger{objects: map[objectID]standing{}, partial: map[objectID]codec.Position{}}
}

func (l *ledger) beginListing() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.listing++
}

func (l *ledger) listed(id objectID) progress {
	l.mu.Lock()
	defer l.mu.Unlock()
	s, known := l.objects[id]
	if known {
		l.objects[id] = standing{s.progress, l.listing}
	}
	return s.progress
}

func (l *ledger) forgetUnlisted() {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.objects, func(id objectID, s standing) bool {
		if s.listing != l.listing {
			delete(l.partial, id)
		}
		return s.listing != l.listing
	})
}

// advance moves an object on if it is where the caller thinks, and reports whether it was.
func (l *ledger) advance(id objectID, from, to progress) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.objects[id].progress != from {
		return false
	}
	l.objects[id] = standing{to, l.listing}
	if to != sent && to != refused && to != archived {
		delete(l.partial, id)
	}
	return true
}

func (l *ledger) positionIn(id objectID) codec.Position {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.partial[id]
}

func (l *ledger) acknowledged(id objectID, upTo codec.Position) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if progress := l.objects[id].progress; progress == sent || progress == refused {
		l.partial[id] = upTo
	}
}

func (l *ledger) finish(start, listedAt time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.span = span{cmp.Or(l.span.Began, start, listedAt), listedAt}
}

func (l *ledger) listedSpan() span {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.span
}

func (l *ledger) marshal() (json.RawMessage, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := saved{span: l.span, Partial: l.partial}
	for _, id := range slices.Sorted(maps.Keys(l.objects)) {
		switch l.objects[id].progress {
		case stored, deleting:
			s.Stored = binary.BigEndian.AppendUint64(s.Stored, uint64(id))
		case damaged:
			s.Damaged = binary.BigEndian.AppendUint64(s.Damaged, uint64(id))
		case archived:
			s.Archived = binary.BigEndian.AppendUint64(s.Archived, uint64(id))
		}
	}
	return json.Marshal(s)
}

func (l *ledger) restore(data json.RawMessage) error {
	var s saved
	if err := json.Unmarshal(data, &s); err != nil || len(s.Stored)%8 != 0 || len(s.Damaged)%8 != 0 || len(s.Archived)%8 != 0 {
		return fmt.Errorf("%w: it holds no list of objects", state.ErrDamaged)
	}
	l.span = s.span
	for id, position := range s.Partial {
		l.objects[id], l.partial[id] = standing{}, position
	}
	for progress, ids := range map[progress][]byte{stored: s.Stored, damaged: s.Damaged, archived: s.Archived} {
		for id := range slices.Chunk(ids, 8) {
			l.objects[objectID(binary.BigEndian.Uint64(id))] = standing{progress: progress}
		}
	}
	return nil
}
