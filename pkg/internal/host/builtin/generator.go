// Package builtin imitates the sources and sinks that Numaflow has itself, for run.
package builtin

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/node"
)

// Generator makes rpu messages in each period.
type Generator struct {
	spec    *pipeline.Generator
	now     func() time.Time
	once    bool
	blob    []byte
	perTick int
	keys    int

	stopped  context.Context
	stop     context.CancelFunc
	nextTick time.Time
	left     int
	made     int
}

// The size of a message that has no padding, as Numaflow counts it.
const unpaddedSize = 8

// NewGenerator returns a generator. With once, it ends after its first period.
func NewGenerator(spec *pipeline.Generator, now func() time.Time, once bool) *Generator {
	g := &Generator{spec: spec, now: now, once: once, perTick: int(*cmp.Or(spec.RPU, new(uint(5))))}
	g.blob, _ = base64.StdEncoding.DecodeString(spec.ValueBlob) // validation has decoded it once
	g.keys = min(int(spec.KeyCount), g.perTick)
	if g.keys > 0 {
		g.perTick -= g.perTick % g.keys
	}
	g.stopped, g.stop = context.WithCancel(context.Background())
	return g
}

// Read waits for the next period once this one's messages are made. Periods that were missed are skipped.
func (g *Generator) Read(ctx context.Context, count int, _ time.Duration) (node.Batch, error) {
	if g.stopped.Err() != nil || g.left == 0 && g.once && !g.nextTick.IsZero() {
		return node.Batch{}, io.EOF
	}
	if g.left == 0 {
		select {
		case <-time.After(time.Until(g.nextTick)):
		case <-g.stopped.Done():
			return node.Batch{}, io.EOF
		case <-ctx.Done():
			return node.Batch{}, ctx.Err()
		}
		g.left, g.nextTick = g.perTick, time.Now().Add(cmp.Or(g.spec.Duration, time.Second))
	}
	messages := make([]event.Message, min(count, g.left))
	for i := range messages {
		messages[i] = g.next()
	}
	g.left -= len(messages)
	return node.Batch{Messages: messages, Ack: func() {}}, nil
}

func (g *Generator) next() event.Message {
	m := event.Message{Payload: g.blob, EventTime: g.now()}
	if g.spec.Jitter > 0 {
		m.EventTime = m.EventTime.Add(-rand.N(g.spec.Jitter))
	}
	if g.keys > 0 {
		m.Keys = []string{"key-" + strconv.Itoa(g.made%g.keys)}
	}
	if len(m.Payload) == 0 {
		m.Payload = fmt.Appendf(nil, `{"id":%d,"value":%d`, g.made, *cmp.Or(g.spec.Value, new(m.EventTime.UnixNano())))
		if g.spec.MsgSize > unpaddedSize {
			m.Payload = append(m.Payload, `,"padding":[`...)
			for range g.spec.MsgSize - unpaddedSize {
				m.Payload = append(strconv.AppendInt(m.Payload, rand.Int64N(256), 10), ',')
			}
			m.Payload[len(m.Payload)-1] = ']'
		}
		m.Payload = append(m.Payload, '}')
	}
	g.made++
	return m
}

// Stop ends the generator.
func (g *Generator) Stop() {
	g.stop()
}
