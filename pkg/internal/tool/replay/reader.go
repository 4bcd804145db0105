package replay

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/letter"
	"github.com/numastash/numastash/pkg/format/parts"
	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/masking"
)

// reader makes messages of lines, each tagged with the vertex at which it enters.
type reader struct {
	Options
	pipeline *pipeline.Pipeline
	summary  *Summary
	keys     [][]byte
	// masksFrom has the vertices at or after which a filter masks.
	masksFrom map[string]bool

	event      *event.Event
	assembler  parts.Assembler
	equalLines map[event.ID]uint64
	sent       map[event.ID]struct{} // the events' ids, extended by their vertices
}

// readAll calls send for each letter that can be replayed, until that returns an error.
func (r *reader) readAll(inputs []Input, send func(event.Message) error) {
	lines := codec.Decoder{Format: codec.Lines(codec.Payload), MaxRecordBytes: r.General.MaxRecordBytes}
	for _, input := range inputs {
		number := 0
		take := func(line codec.Record) error {
			number++
			m, err := r.message(line)
			if err != nil {
				r.summary.leave(fmt.Errorf("%s, record %d: %w", input.name, number, err))
			} else if m != nil {
				return send(*m)
			}
			return nil
		}
		err := input.read(func(from io.Reader) error { return lines.Decode(from, take) })
		if errors.Is(err, context.Canceled) {
			return
		} else if err != nil {
			r.summary.leave(fmt.Errorf("%s: %w", input.name, err))
		}
	}
	for _, incomplete := range config.Split(r.assembler.Close()) {
		r.summary.leave(incomplete)
	}
}

// message returns nil for a line that gives nothing new: an empty one, a part, or a letter that came before.
func (r *reader) message(line codec.Record) (*event.Message, error) {
	if line.Failure == event.SourceFailure {
		return nil, line.Err
	}
	whole, sealed, err := r.open(bytes.Clone(line.Data))
	if err != nil || len(bytes.TrimSpace(whole)) == 0 {
		return nil, err
	}
	l, err := letter.Decode(whole)
	if errors.Is(err, letter.ErrNotALetter) {
		l, err = asLetter(whole, sealed), nil
	}
	if err != nil {
		return nil, err
	}
	vertex, err := r.place(&l.Failure)
	if err != nil {
		return nil, err
	}
	if sealed != nil && !r.masksFrom[vertex.Name] {
		return nil, fmt.Errorf("it is sealed, and nothing would mask it from %s on; if that is meant, replay what unseal prints", vertex.Name)
	}
	m := r.withoutFailure(l)
	m.Tags = []string{vertex.Name}
	if m.ID.IsZero() {
		m.ID = r.idOf(whole)
	}
	// This also ends the loop where a pipe brings the letters that the replay itself writes.
	delivery := m.ID.ExtendBy([]byte(vertex.Name))
	if _, isRepeat := r.sent[delivery]; isRepeat {
		r.summary.repeats.Add(1)
		return nil, nil //nolint:nilnil // there is nothing to send
	}
	r.sent[delivery] = struct{}{}
	return &m, nil
}

// open joins parts and opens seals, which may lie in one another. It returns nil while parts are missing.
func (r *reader) open(line []byte) (whole []byte, innermost *masking.Contents, err error) {
	for {
		if line, err = r.assembler.Add(line); err != nil || !bytes.Contains(line, []byte(`"sealed"`)) {
			return line, innermost, err
		}
		contents, err := masking.Unseal(r.keys, line)
		if contents == nil {
			return line, innermost, err
		}
		line, innermost = contents.Payload, contents
	}
}

// asLetter takes any other line for an event that has failed at an unknown place.
func asLetter(line []byte, sealed *masking.Contents) *letter.Letter {
	l := &letter.Letter{Message: event.Message{Payload: line}}
	if sealed != nil {
		l.Message.Keys, l.Message.Metadata = sealed.Keys, sealed.Metadata
	}
	return l
}

func (r *reader) place(f *letter.Failure) (*pipeline.Vertex, error) {
	if f.IsReport {
		return nil, fmt.Errorf("it holds no event to send again, only a report: %s", f.Error)
	}
	if name, isMoved := r.At[f.Vertex]; isMoved {
		return r.pipeline.Vertex(name), nil
	}
	switch v := r.pipeline.VertexCalled(f.Vertex); {
	case f.Vertex == "":
		return nil, errors.New("it does not say where it failed: name a vertex with --at VERTEX")
	case v == nil || (v.Sink != nil) != (f.Sink != ""):
		return nil, fmt.Errorf("it failed at %s, which the pipeline no longer has: name its successor with --at %[1]s=VERTEX", f.Vertex)
	default:
		return v, nil
	}
}

// withoutFailure leaves what still holds: that some bytes were no text, and that a parser has failed, which a filter that masks must know.
func (r *reader) withoutFailure(l *letter.Letter) event.Message {
	e := r.event
	_ = e.Reset(&l.Message) // what is past the limits goes on as it is
	tagsBefore := e.Root().Field("tags").Len()
	for _, tag := range slices.DeleteFunc(l.Failure.Tags, func(tag string) bool { return tag == event.CharsetFailure }) {
		e.RemoveTag(tag)
	}
	if tagsBefore > 0 && e.Root().Field("tags").Len() == 0 {
		e.Root().Delete("tags")
	}
	e.Metadata().Delete("error")
	if e.EventTime().IsZero() { // the line was no letter
		e.SetEventTime(r.General.Now.Now())
		at, _ := e.Timestamp() // a wrong one leaves the present
		e.SetEventTime(at)
	}
	m := e.Message()
	m.SourceTags = m.Tags
	return m
}

// idOf gives an id to an event that had none, such as a listener's. It is the same in each replay of one file.
func (r *reader) idOf(line []byte) event.ID {
	id := event.NewID(string(line))
	r.equalLines[id]++
	return id.Extend(r.equalLines[id])
}
