package gelf

import (
	"bytes"
	"errors"
)

// A chunk starts with the magic bytes, its message's id, its index and the number of chunks.
const (
	chunkMagic       = "\x1e\x0f"
	idBytes          = 8
	chunkHeaderBytes = len(chunkMagic) + idBytes + 2
	// GELF gives a message's chunks so long to arrive.
	waitSeconds = 5
	// What a message costs beside its bytes, and what each place for a chunk does.
	messageOverhead, chunkOverhead = 200, 32
)

type messageKey struct {
	sender string
	id     [idBytes]byte
}

type unfinished struct {
	chunks  [][]byte
	missing int
	bytes   int
}

// generation holds the messages that began within the same few seconds.
type generation struct {
	messages map[messageKey]*unfinished
	bytes    int
}

// assembler joins chunks. It drops the older of its two generations every few seconds, or when it is full.
type assembler struct {
	young, old *generation
	seconds    int
	maxBytes   int
	countLost  func(count int, what string)
}

func newAssembler(maxBytes int, countLost func(count int, what string)) *assembler {
	return &assembler{young: &generation{messages: map[messageKey]*unfinished{}}, old: &generation{}, maxBytes: maxBytes, countLost: countLost}
}

var errBadChunk = errors.New("a chunk's header is cut short, or its numbers do not fit its message")

// add returns a message once it has all chunks. With an error it returns the datagram.
func (a *assembler) add(sender string, datagram []byte) ([]byte, error) {
	if len(datagram) < chunkHeaderBytes {
		return datagram, errBadChunk
	}
	key := messageKey{sender, [idBytes]byte(datagram[len(chunkMagic):])}
	index, count := int(datagram[chunkHeaderBytes-2]), int(datagram[chunkHeaderBytes-1])
	holder := a.old
	if holder.messages[key] == nil {
		holder = a.young
	}
	message, added := holder.messages[key], len(datagram)
	switch {
	case index >= count || message != nil && count != len(message.chunks):
		return datagram, errBadChunk
	case message == nil:
		message = &unfinished{chunks: make([][]byte, count), missing: count}
		holder.messages[key] = message
		added += messageOverhead + count*chunkOverhead
	case message.chunks[index] != nil: // the network has repeated it
		return nil, nil
	}
	message.chunks[index] = datagram[chunkHeaderBytes:]
	message.missing--
	message.bytes += added
	holder.bytes += added
	if message.missing == 0 {
		delete(holder.messages, key)
		holder.bytes -= message.bytes
		return bytes.Join(message.chunks, nil), nil
	}
	for a.young.bytes > a.maxBytes/2 || a.young.bytes+a.old.bytes > a.maxBytes {
		a.dropOld("messages that lacked a chunk filled MAX_UNFINISHED_BYTES")
	}
	return nil, nil
}

// tick counts a second. Those in which the pipeline held the source up do not count, since the chunks may be waiting in its queue.
func (a *assembler) tick() {
	a.seconds++
	if a.seconds > waitSeconds {
		a.dropOld("messages expired before all their chunks had come")
	}
}

func (a *assembler) dropAll() {
	for range 2 {
		a.dropOld("the source ended with messages that lacked a chunk")
	}
}

func (a *assembler) dropOld(why string) {
	if lost := len(a.old.messages); lost > 0 {
		a.countLost(lost, why)
	}
	a.old, a.young, a.seconds = a.young, &generation{messages: map[messageKey]*unfinished{}}, 0
}
