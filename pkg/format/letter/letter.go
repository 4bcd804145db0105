// Package letter is the format of a dead letter: an event as it entered a vertex, with the reason and the place of its failure.
//
// A letter is {"failure":{…},"event":{…},"envelope":{…}} on one line. A sealed one is {"failure":{…},"sealed":{…}},
// and what is sealed is the plain letter.
package letter

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/event"
)

const (
	version = 1
	prefix  = `{"failure":{"version":1,"vertex":"`
)

// Letter is a dead letter.
type Letter struct {
	Failure Failure
	// Message is the event as it entered the vertex.
	Message event.Message
}

// Failure says where and why an event has failed.
type Failure struct {
	Vertex string `json:"vertex"`
	// Step is the id of the filter or reducer, and Sink that of the sink. A source's failure has neither.
	Step  string   `json:"step,omitempty"`
	Sink  string   `json:"sink,omitempty"`
	Error string   `json:"error"`
	Tags  []string `json:"tags,omitempty"`
	// IsReport says that the letter holds no input of the vertex, but tells of input that is not at hand.
	IsReport bool `json:"report,omitempty"`
}

type versioned struct {
	Version int `json:"version"`
	Failure
}

// envelope is what travels beside a payload.
type envelope struct {
	Time       string                       `json:"time"`
	ID         string                       `json:"id,omitempty"`
	Keys       []string                     `json:"keys,omitempty"`
	Headers    map[string]string            `json:"headers,omitempty"`
	Metadata   json.RawMessage              `json:"metadata,omitempty"`
	SourceTags []string                     `json:"source_tags,omitempty"`
	Foreign    map[string]map[string][]byte `json:"user_metadata,omitempty"`
	// Payload is there if the letter's event is not the payload, byte for byte.
	Payload []byte `json:"payload_base64,omitempty"`
}

// Is reports whether a payload starts as a letter does.
func Is(payload []byte) bool {
	return bytes.HasPrefix(payload, []byte(prefix))
}

// Encode returns the letter's line. It uses scratch to see that a sink with the same limits can read that.
func (l *Letter) Encode(scratch *event.Event) []byte {
	payload := l.Message.Payload
	isWhole := scratch.Reset(&event.Message{Payload: payload}) == nil && scratch.IsObject()
	if isWhole && isTidy(payload) {
		if line := l.encode(payload, nil); scratch.Reset(&event.Message{Payload: line}) == nil {
			return line
		}
		scratch.ResetText(&event.Message{Payload: payload})
	}
	return l.encode(scratch.Root().AppendJSON(nil), payload)
}

func isTidy(object []byte) bool {
	return object[0] == '{' && object[len(object)-1] == '}' && !bytes.ContainsAny(object, "\r\n") && utf8.Valid(object)
}

func (l *Letter) encode(object, exact []byte) []byte {
	m := &l.Message
	beside := envelope{Time: m.EventTime.UTC().Format(time.RFC3339Nano), Keys: m.Keys, Headers: m.Headers, SourceTags: m.SourceTags, Foreign: m.Foreign, Payload: exact}
	if !m.ID.IsZero() {
		beside.ID = m.ID.String()
	}
	if json.Valid(m.Metadata) && utf8.Valid(m.Metadata) { // only another program can have sent anything else
		beside.Metadata = m.Metadata
	}
	return slices.Concat(l.Failure.head(), []byte(`"event":`), object, []byte(`,"envelope":`), marshal(beside), []byte("}"))
}

// Around returns the line of a sealed letter, from the object that package masking has made of the plain one.
func (f Failure) Around(sealed []byte) []byte {
	return append(f.head(), sealed[1:]...)
}

func (f Failure) head() []byte {
	f.Error = event.ValidText(f.Error)
	return slices.Concat([]byte(`{"failure":`), marshal(versioned{version, f}), []byte(","))
}

func marshal[T versioned | envelope](value T) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // texts and valid JSON always encode
	return bytes.TrimSpace(text.Bytes())
}

// ErrNotALetter is the error of [Decode] for any other line.
var ErrNotALetter = errors.New("it is not a dead letter")

// Decode reads a letter. Of a sealed one it gives only the failure.
// A sink's letter without a version has no vertex and no envelope.
func Decode(line []byte) (*Letter, error) {
	var read struct {
		Failure  *versioned      `json:"failure"`
		Event    json.RawMessage `json:"event"`
		Envelope envelope        `json:"envelope"`
		Sealed   json.RawMessage `json:"sealed"`
	}
	err := json.Unmarshal(line, &read)
	switch {
	case read.Failure != nil && read.Failure.Version > version:
		return nil, fmt.Errorf("it is a dead letter in version %d of the format, and this release reads version %d", read.Failure.Version, version)
	case err != nil && Is(line):
		return nil, fmt.Errorf("the dead letter is damaged: %w", err)
	case err != nil || read.Failure == nil || read.Failure.Vertex+read.Failure.Sink == "" || read.Event == nil && read.Sealed == nil:
		return nil, ErrNotALetter
	}
	m, err := read.Envelope.around(read.Event)
	if err != nil {
		return nil, fmt.Errorf("the dead letter is damaged: %w", err)
	}
	return &Letter{Failure: read.Failure.Failure, Message: m}, nil
}

func (e *envelope) around(object []byte) (m event.Message, err error) {
	m = event.Message{Payload: object, Keys: e.Keys, Headers: e.Headers, Metadata: e.Metadata, SourceTags: e.SourceTags, Foreign: e.Foreign}
	if e.Payload != nil {
		m.Payload = e.Payload
	}
	if e.Time != "" {
		m.EventTime, err = time.Parse(time.RFC3339Nano, e.Time)
	}
	id, idErr := hex.DecodeString(e.ID)
	m.ID = event.IDFromBytes(id)
	return m, errors.Join(err, idErr)
}
