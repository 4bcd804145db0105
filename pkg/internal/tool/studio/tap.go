package studio

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/letter"
	"github.com/numastash/numastash/pkg/internal/engine/flow"
	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

const (
	// A tap takes so many events for each request, and then none until the next.
	samplesPerRequest = 5
	keptSamples       = 4 * samplesPerRequest
	// More is copied than is shown, so that a secret is whole when it is looked for.
	copiedBytes, shownRunes = 64 << 10, 4000
)

// tap counts the events on an edge, and copies a few while a page asks for them.
type tap struct {
	passed, wanted atomic.Int64

	mu      sync.Mutex
	taken   int64
	samples []tapped // the oldest first
}

// tapped lacks the headers and metadata beside a payload, where a sender's credentials may be.
type tapped struct {
	// Number counts the tap's samples from 1.
	Number  int64     `json:"number"`
	At      time.Time `json:"at"`
	Payload string    `json:"payload"`
	Bytes   int       `json:"bytes"`
	Tags    []string  `json:"tags,omitempty"`
	Keys    []string  `json:"keys,omitempty"`
	Reason  string    `json:"reason,omitempty"`
}

func (l *Live) attachTaps(stage *flow.Stage) {
	targets := []*flow.Stage{stage.Fallback, stage.OnSuccess}
	for _, edge := range stage.Edges {
		targets = append(targets, edge.To)
	}
	taps, boxOf := map[*flow.Stage]*tap{}, l.revision.graph.BoxOf
	for _, to := range targets {
		if to != nil && to.Name != pipeline.Label(stage.Name, wire.Transformer) {
			taps[to] = l.taps[edgePlace(boxOf(stage.Name), boxOf(to.Name))]
		}
	}
	stage.Tap = func(to *flow.Stage, batch []event.Message) {
		if t := taps[to]; t != nil {
			t.see(batch)
		}
	}
}

func (t *tap) see(batch []event.Message) {
	t.passed.Add(int64(len(batch)))
	if t.wanted.Load() <= 0 {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	count := min(int(t.wanted.Load()), len(batch))
	t.wanted.Add(int64(-count))
	for i := range count {
		t.keep(&batch[i*len(batch)/count])
	}
}

func (t *tap) keep(m *event.Message) {
	t.taken++
	sample := tapped{
		Number: t.taken, At: time.Now(), Payload: string(m.Payload[:min(len(m.Payload), copiedBytes)]), Bytes: len(m.Payload),
		Tags: cloneTexts(m.Tags), Keys: cloneTexts(m.Keys),
	}
	if letter.Is(m.Payload) {
		if dead, err := letter.Decode(m.Payload); err == nil {
			sample.Reason = strings.Clone(dead.Failure.Error)
		}
	} else if m.Failed() {
		sample.Reason = strings.Clone(m.Reason())
	}
	t.samples = append(t.samples[max(0, len(t.samples)-keptSamples+1):], sample)
}

// cloneTexts copies the bytes too, which may lie in a buffer that is used again.
func cloneTexts(texts []string) (clones []string) {
	for _, text := range texts {
		clones = append(clones, strings.Clone(text))
	}
	return clones
}

// collect returns the samples after a number, and asks for more.
func (t *tap) collect(after int64) []tapped {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.wanted.Store(samplesPerRequest)
	return slices.DeleteFunc(append([]tapped{}, t.samples...), func(s tapped) bool { return s.Number <= after })
}

type tapRequest struct {
	From  string `json:"from"`
	To    string `json:"to"`
	After int64  `json:"after"`
}

func (l *Live) sample(_ *http.Request, request tapRequest) ([]tapped, error) {
	t := l.taps[edgePlace(request.From, request.To)]
	if t == nil {
		return nil, refusal{http.StatusNotFound, fmt.Errorf("there is no edge from %q to %q", request.From, request.To)}
	}
	if masker := l.maskerFrom(request.To); masker != "" {
		return nil, refusal{http.StatusForbidden, fmt.Errorf("these events still hold what %s masks: tap an edge after that vertex", masker)}
	}
	samples, p := t.collect(request.After), l.revision.pipeline
	for i := range samples {
		s := &samples[i]
		s.Payload, s.Tags, s.Keys = p.Redact(s.Payload), p.RedactAll(s.Tags), p.RedactAll(s.Keys)
		if s.Reason != "" { // a dead letter holds its reason, and the sender's headers
			s.Payload, s.Reason = hideLikely(s.Payload), hideLikely(p.Redact(s.Reason))
		}
		if start := fmt.Sprintf("%.*s", shownRunes, s.Payload); start != s.Payload {
			s.Payload = start + "…"
		}
	}
	return samples, nil
}
