package local

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/durable"
	"github.com/numastash/numastash/pkg/node"
)

// printer writes a line for each message.
type printer struct {
	stdout   io.Writer
	envelope bool
	label    string // in place of the messages' tags
	arena    *event.Arena
	buffer   []byte
	stored   []node.Result
}

// Whatever a node's own limits let through is printed as JSON, unless they were raised far.
var printedLimits = event.Limits{Depth: 10_000, Values: 2_000_000}

// What ends a Parquet file: the top byte of its footer's length, and its mark. No reader takes a line feed after that.
const parquetEnd = "\x00PAR1"

func newPrinter(stdout io.Writer, envelope bool, label string) *printer {
	return &printer{stdout: stdout, envelope: envelope, label: label, arena: event.NewArena(printedLimits)}
}

func (p *printer) Write(_ context.Context, batch []event.Message) ([]node.Result, error) {
	p.buffer = p.appendLines(p.buffer[:0], batch)
	err := durable.Append(p.stdout, p.buffer)
	p.stored = slices.Grow(p.stored[:0], len(batch))[:len(batch)]
	return p.stored, err
}

func (p *printer) appendLines(dst []byte, batch []event.Message) []byte {
	for i := range batch {
		if p.envelope {
			dst = p.appendEnvelope(dst, &batch[i])
		} else {
			dst = append(dst, batch[i].Payload...)
		}
		if !bytes.HasSuffix(dst, []byte(parquetEnd)) {
			dst = append(dst, '\n')
		}
	}
	return dst
}

func (p *printer) appendEnvelope(dst []byte, m *event.Message) []byte {
	tags := slices.Concat(m.Tags, m.SourceTags)
	if p.label != "" {
		tags = []string{p.label}
	}
	a := p.arena
	a.Recycle()
	value, _ := a.ParseBytes(m.Payload) // any other payload is a string
	metadata, _ := a.ParseBytes(m.Metadata)
	envelope := a.NewObject()
	envelope.Put("value", cmp.Or(value, a.NewString(event.View(m.Payload))))
	envelope.Put("tags", p.list(tags))
	envelope.Put("keys", p.list(m.Keys))
	envelope.Put("event_time", a.NewTime(m.EventTime))
	envelope.Put("metadata", cmp.Or(metadata, a.NewObject()))
	return envelope.AppendJSON(dst)
}

func (p *printer) list(texts []string) *event.Value {
	list := p.arena.NewArray()
	for _, text := range texts {
		list.Append(p.arena.NewString(text))
	}
	return list
}
