package event

import (
	"slices"
	"time"
)

// Message is what crosses an edge: Numaflow's message. Nothing that it points to may be
// changed once it is made, because every edge of a fan-out shares it.
type Message struct {
	Payload   []byte
	Keys      []string
	Headers   map[string]string
	EventTime time.Time
	ID        ID
	// IsLate says that Numaflow's watermark had passed EventTime. Only a map on a cluster is told.
	IsLate bool
	// Metadata is the event's @metadata, as a JSON object.
	Metadata []byte
	// Tags are the Numaflow tags that the last vertex gave. They choose edges and go no further.
	Tags []string
	// SourceTags are the tags of a source, which cannot give Numaflow tags. The next filter gives them.
	SourceTags []string
	// Foreign is the user metadata of other people's vertices, by group and key.
	Foreign map[string]map[string][]byte

	written written
}

// written remembers a payload that this process wrote, so that the next node need not check it.
type written struct {
	start       *byte
	size, depth uint32
	message     string // the text of its only field, as a source writes each line
}

func (m *Message) markWritten(depth int) {
	m.written.start, m.written.size, m.written.depth, m.written.message = &m.Payload[0], uint32(len(m.Payload)), uint32(depth), ""
}

// isOwnJSON reports whether the payload is known to be an object on one line, in UTF-8 and no deeper than the limit.
func (m *Message) isOwnJSON(maxDepth int) bool {
	w := &m.written
	return w.size > 0 && int(w.size) == len(m.Payload) && w.start == &m.Payload[0] && int(w.depth) <= maxDepth
}

// isZero tells an unused place in a slice from a message, which may lack a payload or a time, but not both.
func (m *Message) isZero() bool {
	return m.Payload == nil && m.EventTime.IsZero()
}

// Failed reports whether the last vertex marked the message as a failure.
func (m *Message) Failed() bool {
	return slices.Contains(m.Tags, FailureLabel) || slices.Contains(m.SourceTags, FailureLabel)
}

// Reason returns the message's [@metadata][error].
func (m *Message) Reason() string {
	metadata, _ := NewArena(DefaultLimits).ParseBytes(m.Metadata) // without any there is no reason
	return metadata.Field("error").Text()
}

// What Numaflow adds: ids, times and system metadata, then a tag and length for each entry.
const perMessage, perEntry = 512, 12

// Size is an upper bound of the bytes that the message takes in a buffer.
func (m *Message) Size() int {
	size := perMessage + len(m.Payload) + len(m.Metadata)
	if !m.ID.IsZero() {
		size += 3*perEntry + idBytes
	}
	size += listSize(m.Keys) + listSize(m.Tags) + listSize(m.SourceTags)
	if m.Headers == nil && m.Foreign == nil {
		return size
	}
	for name, value := range m.Headers {
		size += perEntry + len(name) + len(value)
	}
	for group, entries := range m.Foreign {
		size += perEntry + len(group)
		for key, value := range entries {
			size += perEntry + len(key) + len(value)
		}
	}
	return size
}

func listSize(texts []string) (size int) {
	for _, text := range texts {
		size += perEntry + len(text)
	}
	return size
}

// PayloadBytes is the size of all the messages' payloads.
func PayloadBytes(messages []Message) (total int) {
	for i := range messages {
		total += len(messages[i].Payload)
	}
	return total
}
