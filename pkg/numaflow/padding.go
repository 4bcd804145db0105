package numaflow

import (
	"encoding/binary"
	"maps"
	"sync"

	"github.com/numastash/numastash/pkg/event"
)

// A MonoVertex's sink waits for a full batch or for readTimeout, and until then its source is not read. So a filter
// that splits events would cost a second for each batch. Our source marks the messages of a full batch, and
// with the last of them a filter adds as many dropped messages as fill the sink's last batch.

// batchGroup is the group of user metadata, and the key in it, that holds a batchMark.
const batchGroup = "numastash-batch"

// batchMark is a batch's size in four bytes, and then what tells it from other batches.
type batchMark []byte

func newBatchMark(size int, name string) batchMark {
	return append(binary.BigEndian.AppendUint32(nil, uint32(size)), name...)
}

func (b batchMark) size() int {
	if len(b) < 4 {
		return 0
	}
	return int(binary.BigEndian.Uint32(b))
}

// putOn returns a message with the mark, if there is one.
func (b batchMark) putOn(m event.Message) *event.Message {
	if b != nil {
		groups := Metadata{batchGroup: {batchGroup: b}}
		maps.Copy(groups, m.Foreign)
		m.Foreign = groups
	}
	return &m
}

func takeBatchMark(m *event.Message) batchMark {
	mark := m.Foreign[batchGroup][batchGroup]
	delete(m.Foreign, batchGroup)
	if len(m.Foreign) == 0 {
		m.Foreign = nil
	}
	return mark
}

// padder counts a filter's inputs and outputs in the batch that is under way.
type padder struct {
	mu              sync.Mutex
	batch           string
	inputs, outputs int
}

// drops returns how many dropped messages follow an input's outputs. An input without outputs always has one.
func (p *padder) drops(mark batchMark, outputs int) int {
	drops, size := max(0, 1-outputs), mark.size()
	if size == 0 {
		return drops
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.batch != string(mark) {
		p.batch, p.inputs, p.outputs = string(mark), 0, 0
	}
	p.inputs++
	p.outputs += outputs + drops
	// Behind a transformer that splits, a map gets several times the size.
	if p.inputs%size == 0 {
		drops += (size - p.outputs%size) % size
		p.outputs = 0
	}
	return drops
}
