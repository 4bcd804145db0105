package window

import (
	"encoding/binary"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/state"
)

// A record is all that a reducer gets of a message. It is the event time's seconds and nanoseconds
// and the number of keys, then each key, the payload and (from version 2) the id, each after its length.
// Numbers are signed varints.
func appendRecord(dst []byte, m *event.Message) []byte {
	for _, number := range [...]int64{m.EventTime.Unix(), int64(m.EventTime.Nanosecond()), int64(len(m.Keys))} {
		dst = binary.AppendVarint(dst, number)
	}
	for _, key := range m.Keys {
		dst = append(binary.AppendVarint(dst, int64(len(key))), key...)
	}
	dst = append(binary.AppendVarint(dst, int64(len(m.Payload))), m.Payload...)
	var buffer [16]byte
	id := m.ID.Append(buffer[:0])
	return append(binary.AppendVarint(dst, int64(len(id))), id...)
}

func readRecords(body []byte, version int) (messages []event.Message, err error) {
	r := recordReader{rest: body}
	for len(r.rest) > 0 && r.err == nil {
		m := event.Message{EventTime: time.Unix(r.number(), r.number()).UTC()}
		for keys := r.number(); keys > 0 && r.err == nil; keys-- {
			m.Keys = append(m.Keys, string(r.bytes()))
		}
		m.Payload = r.bytes()
		if version >= 2 {
			m.ID = event.IDFromBytes(r.bytes())
		}
		messages = append(messages, m)
	}
	return messages, r.err
}

type recordReader struct {
	rest []byte
	err  error
}

func (r *recordReader) number() int64 {
	number, size := binary.Varint(r.rest)
	if size <= 0 {
		r.err = state.ErrDamaged
		return 0
	}
	r.rest = r.rest[size:]
	return number
}

func (r *recordReader) bytes() (data []byte) {
	size := r.number()
	if size < 0 || size > int64(len(r.rest)) {
		r.err = state.ErrDamaged
		return nil
	}
	data, r.rest = r.rest[:size:size], r.rest[size:]
	return data
}
