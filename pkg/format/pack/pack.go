// Package pack puts several events into the payload of one message, since Numaflow's cost is for each message.
//
// A pack is the line "numastash pack 1", the number of events, and then the events. Each has, in this order: its payload, the seconds and nanoseconds
// of its time, its id, its @metadata, its keys, its source tags, its headers and the user metadata of other people's vertices.
// Numbers are varints, and every text, list and map follows its length.
package pack

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/numastash/numastash/pkg/event"
)

const header = "numastash pack 1\n"

// usualOverhead is what an event with an id takes beside its payload and @metadata.
const usualOverhead = 40

// Encode leaves out the events' tags, which choose edges and so belong to the message.
func Encode(events []*event.Message) []byte {
	size := len(header)
	for _, m := range events {
		size += usualOverhead + len(m.Payload) + len(m.Metadata)
	}
	data := appendCount(append(make([]byte, 0, size), header...), len(events))
	for _, m := range events {
		data = appendEvent(data, m)
	}
	return data
}

func appendEvent(data []byte, m *event.Message) []byte {
	data = appendText(data, m.Payload)
	data = binary.AppendUvarint(data, uint64(m.EventTime.Unix()))
	data = appendCount(data, m.EventTime.Nanosecond())
	data = appendID(data, m.ID)
	data = appendText(data, m.Metadata)
	data = appendList(data, m.Keys)
	data = appendList(data, m.SourceTags)
	data = appendMap(data, m.Headers, appendText)
	return appendMap(data, m.Foreign, func(data []byte, group map[string][]byte) []byte { return appendMap(data, group, appendText) })
}

func appendCount(data []byte, count int) []byte {
	return binary.AppendUvarint(data, uint64(count))
}

func appendText[Text string | []byte](data []byte, text Text) []byte {
	return append(appendCount(data, len(text)), text...)
}

func appendID(data []byte, id event.ID) []byte {
	if id.IsZero() {
		return appendCount(data, 0)
	}
	return appendText(data, id.Append(make([]byte, 0, 16)))
}

func appendList(data []byte, texts []string) []byte {
	data = appendCount(data, len(texts))
	for _, text := range texts {
		data = appendText(data, text)
	}
	return data
}

func appendMap[Value string | []byte | map[string][]byte](data []byte, entries map[string]Value, appendValue func([]byte, Value) []byte) []byte {
	data = appendCount(data, len(entries))
	for key, value := range entries {
		data = appendValue(appendText(data, key), value)
	}
	return data
}

// Decode returns events that share the memory of data.
func Decode(data []byte) ([]event.Message, error) {
	body, isKnown := bytes.CutPrefix(data, []byte(header))
	if !isKnown {
		return nil, fmt.Errorf("a pack begins with %.17q, not with %q: give every vertex the same version of numastash", data, header)
	}
	r := reader{rest: body}
	events := make([]event.Message, r.count())
	for i := range events {
		r.event(&events[i])
	}
	if r.isBroken || len(r.rest) > 0 {
		return nil, errors.New("a pack is longer or shorter than its events")
	}
	return events, nil
}

// reader gives zero values once it is broken.
type reader struct {
	rest     []byte
	isBroken bool
}

func (r *reader) event(m *event.Message) {
	m.Payload = r.bytes()
	m.EventTime = time.Unix(int64(r.number()), int64(r.number())).UTC()
	m.ID = event.IDFromBytes(r.bytes())
	m.Metadata = r.bytes()
	m.Keys = r.list()
	m.SourceTags = r.list()
	m.Headers = readMap(r, r.text)
	m.Foreign = readMap(r, func() map[string][]byte { return readMap(r, r.bytes) })
}

func (r *reader) fail() {
	r.rest, r.isBroken = nil, true
}

func (r *reader) number() uint64 {
	number, size := binary.Uvarint(r.rest)
	if size <= 0 {
		r.fail()
		return 0
	}
	r.rest = r.rest[size:]
	return number
}

// count reads a length, of which each item takes at least a byte.
func (r *reader) count() int {
	count := r.number()
	if count > uint64(len(r.rest)) {
		r.fail()
		return 0
	}
	return int(count)
}

func (r *reader) bytes() (data []byte) {
	if size := r.count(); size > 0 {
		data, r.rest = r.rest[:size:size], r.rest[size:]
	}
	return data
}

func (r *reader) text() string {
	return string(r.bytes())
}

func (r *reader) list() (texts []string) {
	for range r.count() {
		texts = append(texts, r.text())
	}
	return texts
}

func readMap[Value string | []byte | map[string][]byte](r *reader, readValue func() Value) map[string]Value {
	count := r.count()
	if count == 0 {
		return nil
	}
	entries := map[string]Value{}
	for range count {
		key := r.text()
		entries[key] = readValue()
	}
	return entries
}
