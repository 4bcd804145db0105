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

type objectState struct {
	progress progress
	listing  uint32 // the last in which the object was
}

// processedSet knows how far each object is. It holds only those that are still listed.
type processedSet struct {
	mu      sync.Mutex
	objects map[objectID]objectState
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

// saved is the processed set in a checkpoint. The ids are eight bytes each, big-endian and sorted.
type saved struct {
	span
	Partial  map[objectID]codec.Position `json:"partial,omitempty"`
	Damaged  []byte                      `json:"damaged,omitempty"`
	Archived []byte                      `json:"archived,omitempty"`
	Stored   []byte                      `json:"stored,omitempty"`
}

func newProcessedSet() *processedSet {
	return &processedSet{objects: map[objectID]objectState{}, partial: map[objectID]codec.Position{}}
}

func (p *processedSet) beginListing() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.listing++
}

func (p *processedSet) listed(id objectID) progress {
	p.mu.Lock()
	defer p.mu.Unlock()
	s, known := p.objects[id]
	if known {
		p.objects[id] = objectState{s.progress, p.listing}
	}
	return s.progress
}

func (p *processedSet) forgetUnlisted() {
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.DeleteFunc(p.objects, func(id objectID, s objectState) bool {
		if s.listing != p.listing {
			delete(p.partial, id)
		}
		return s.listing != p.listing
	})
}

// advance moves an object on if it is where the caller thinks, and reports whether it was.
func (p *processedSet) advance(id objectID, from, to progress) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.objects[id].progress != from {
		return false
	}
	p.objects[id] = objectState{to, p.listing}
	if to != sent && to != refused && to != archived {
		delete(p.partial, id)
	}
	return true
}

func (p *processedSet) positionIn(id objectID) codec.Position {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.partial[id]
}

func (p *processedSet) acknowledged(id objectID, upTo codec.Position) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if progress := p.objects[id].progress; progress == sent || progress == refused {
		p.partial[id] = upTo
	}
}

func (p *processedSet) finish(start, listedAt time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.span = span{cmp.Or(p.span.Began, start, listedAt), listedAt}
}

func (p *processedSet) listedSpan() span {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.span
}

func (s *source) Position() (json.RawMessage, error) {
	p := s.processed
	p.mu.Lock()
	defer p.mu.Unlock()
	list := saved{span: p.span, Partial: p.partial}
	for _, id := range slices.Sorted(maps.Keys(p.objects)) {
		switch p.objects[id].progress {
		case stored, deleting:
			list.Stored = binary.BigEndian.AppendUint64(list.Stored, uint64(id))
		case damaged:
			list.Damaged = binary.BigEndian.AppendUint64(list.Damaged, uint64(id))
		case archived:
			list.Archived = binary.BigEndian.AppendUint64(list.Archived, uint64(id))
		}
	}
	return json.Marshal(list)
}

func (s *source) Restore(data json.RawMessage) error {
	var list saved
	if err := json.Unmarshal(data, &list); err != nil || len(list.Stored)%8 != 0 || len(list.Damaged)%8 != 0 || len(list.Archived)%8 != 0 {
		return fmt.Errorf("%w: it holds no list of objects", state.ErrDamaged)
	}
	p := s.processed
	p.span = list.span
	for id, position := range list.Partial {
		p.objects[id], p.partial[id] = objectState{}, position
	}
	for progress, ids := range map[progress][]byte{stored: list.Stored, damaged: list.Damaged, archived: list.Archived} {
		for id := range slices.Chunk(ids, 8) {
			p.objects[objectID(binary.BigEndian.Uint64(id))] = objectState{progress: progress}
		}
	}
	return nil
}
