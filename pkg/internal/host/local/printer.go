package local

import (
	"bytes"
	"context"
	"io"
	"slices"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/durable"
	"github.com/numastash/numastash/pkg/lang/timefmt"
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
	p.buffer = p.buffer[:0]
	for i := range batch {
		if p.envelope {
			p.buffer = p.appendEnvelope(p.buffer, &batch[i])
		} else {
			p.buffer = append(p.buffer, batch[i].Payload...)
		}
		if !bytes.HasSuffix(p.buffer, []byte(parquetEnd)) {
			p.buffer = append(p.buffer, '\n')
		}
	}
	err := durable.Append(p.stdout, p.buffer)
	p.stored = slices.Grow(p.stored[:0], len(batch))[:len(batch)]
	return p.stored, err
}

func (p *printer) appendEnvelope(dst []byte, m *event.Message) []byte {
	tags := slices.Concat(m.Tags, m.SourceTags)
	if p.label != "" {
		tags = []string{p.label}
	}
	dst = p.appendValue(append(dst, `{"value":`...), m.Payload)
	dst = appendList(append(dst, `,"tags":`...), tags)
	dst = appendList(append(dst, `,"keys":`...), m.Keys)
	dst = timefmt.AppendISO(append(dst, `,"event_time":"`...), m.EventTime)
	dst = append(dst, `","metadata":`...)
	if len(m.Metadata) == 0 {
		return append(dst, "{}}"...)
	}
	return append(append(dst, m.Metadata...), '}')
}

func (p *printer) appendValue(dst, payload []byte) []byte {
	p.arena.Recycle()
	if value, err := p.arena.ParseBytes(payload); err == nil {
		return value.AppendJSON(dst)
	}
	return event.AppendQuoted(dst, string(payload))
}

func appendList(dst []byte, texts []string) []byte {
	dst = append(dst, '[')
	for i, text := range texts {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = event.AppendQuoted(dst, text)
	}
	return append(dst, ']')
}
