package parts

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// Assembler joins parts that come in any order, mixed with others and repeated.
// The zero Assembler is ready.
type Assembler struct {
	open   map[setKey]map[int]*piece
	joined map[string]bool
}

// One payload may have been cut more than once, under different limits.
type setKey struct {
	id    string
	count int
}

type piece struct {
	data   []byte
	copies int // equal events have equal parts, and each must come out
}

type part struct {
	Oversize *struct {
		ID    string `json:"id"`
		Index int    `json:"index"`
		Count int    `json:"count"`
	} `json:"oversize"`
	Data []byte `json:"data"`
}

func (p *part) isWhole() bool {
	return p.Oversize != nil && len(p.Oversize.ID) == 2*idBytes && p.Data != nil
}

// Add takes a payload. It returns any that is not a part as it is, the joined payload
// for the part that completes one, and otherwise nil.
func (a *Assembler) Add(payload []byte) ([]byte, error) {
	var p part
	if !bytes.Contains(payload, []byte(`"oversize"`)) || json.Unmarshal(payload, &p) != nil || !p.isWhole() {
		return payload, nil //nolint:nilerr // what does not decode is not a part
	}
	key, index := setKey{p.Oversize.ID, p.Oversize.Count}, p.Oversize.Index
	if index < 0 || index >= key.count {
		return payload, fmt.Errorf("event %s has a part with index %d and count %d", key.id, index, key.count)
	}
	if a.open == nil {
		a.open, a.joined = map[setKey]map[int]*piece{}, map[string]bool{}
	}
	if a.open[key] == nil {
		a.open[key] = map[int]*piece{}
	}
	pieces := a.open[key]
	if pieces[index] == nil {
		pieces[index] = &piece{data: p.Data}
	}
	pieces[index].copies++
	if len(pieces) < key.count {
		return nil, nil
	}
	return a.join(key)
}

func (a *Assembler) join(key setKey) ([]byte, error) {
	whole := []byte{}
	pieces := a.open[key]
	for index := range key.count {
		whole = append(whole, pieces[index].data...)
		pieces[index].copies--
		if pieces[index].copies == 0 {
			delete(pieces, index)
		}
	}
	if len(pieces) == 0 {
		delete(a.open, key)
	}
	if identify(whole) != key.id {
		return nil, fmt.Errorf("the parts of event %s are damaged: joined, they have another checksum", key.id)
	}
	a.joined[key.id] = true
	return whole, nil
}

// Close names the events that lack parts. Spare copies of a joined event's parts are no error.
func (a *Assembler) Close() error {
	var errs []error
	for _, key := range slices.SortedFunc(maps.Keys(a.open), func(x, y setKey) int { return cmp.Compare(x.id, y.id) }) {
		if !a.joined[key.id] {
			errs = append(errs, fmt.Errorf("event %s is incomplete: %d of its %d parts came", key.id, len(a.open[key]), key.count))
		}
	}
	return errors.Join(errs...)
}
