package rocketmq

import (
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/twmb/franz-go/pkg/kbin"
)

// What parts a message's properties, and each name from its value.
const (
	afterName     = "\x01"
	afterProperty = "\x02"
)

// Message is one that was pulled.
type Message struct {
	Offset int64
	Born   time.Time

	flags      uint32
	body       []byte
	properties string
}

func parseMessages(data []byte) (messages []Message, err error) {
	const firstMagic, secondMagic, bornOnIPv6, storedOnIPv6 = 0xDAA320A7, 0xDAA320AB, 1 << 4, 1 << 5
	for all := (kbin.Reader{Src: data}); len(all.Src) > 0; {
		var m Message
		c := kbin.Reader{Src: all.Span(int(all.Uint32()) - 4)}
		skipHost := func(onIPv6 uint32) {
			c.Span(8)
			if m.flags&onIPv6 != 0 {
				c.Span(12)
			}
		}
		magic := c.Uint32()
		c.Span(12) // checksum, queue and the user's flag
		m.Offset = c.Int64()
		c.Span(8) // the place in the broker's log
		m.flags, m.Born = c.Uint32(), time.UnixMilli(c.Int64())
		skipHost(bornOnIPv6)
		c.Span(8) // the time of storing
		skipHost(storedOnIPv6)
		c.Span(12) // retries and transaction
		m.body = c.Span(int(c.Uint32()))
		if magic == secondMagic { // the topic's length has two bytes
			c.Span(int(c.Uint16()))
		} else {
			c.Span(int(uint8(c.Int8())))
		}
		m.properties = string(c.Span(int(c.Uint16())))
		if !c.Ok() || magic != firstMagic && magic != secondMagic {
			return nil, errors.New("the broker's messages are damaged, or in an unknown form")
		}
		if m.IsBatch() {
			messages = append(messages, m.unwrap()...)
		} else {
			messages = append(messages, m)
		}
	}
	return messages, nil
}

// innerBatch is the two flags of a record whose body is a producer's batch, as [Encode] writes it.
const innerBatch = 1<<6 | 1<<7

// IsBatch reports an inner batch. [Client.Pull] gives one only if it is damaged, and else its messages.
func (m *Message) IsBatch() bool {
	return m.flags&innerBatch == innerBatch
}

func (m *Message) unwrap() (messages []Message) {
	for all := (kbin.Reader{Src: m.body}); len(all.Src) > 0; {
		c := kbin.Reader{Src: all.Span(int(all.Uint32()) - 4)}
		c.Span(12) // the magic number, checksum and the user's flag
		inner := Message{Offset: m.Offset + int64(len(messages)), Born: m.Born}
		inner.body = c.Span(int(c.Uint32()))
		inner.properties = string(c.Span(int(c.Uint16())))
		if !c.Ok() {
			return []Message{*m}
		}
		messages = append(messages, inner)
	}
	return messages
}

// Properties yields each name and value.
func (m *Message) Properties(yield func(name, value string) bool) {
	for property := range strings.SplitSeq(m.properties, afterProperty) {
		if name, value, isPair := strings.Cut(property, afterName); isPair && !yield(name, value) {
			return
		}
	}
}

// Property returns one value, or "".
func (m *Message) Property(wanted string) string {
	for name, value := range m.Properties {
		if name == wanted {
			return value
		}
	}
	return ""
}

// Body undoes the compression that producers apply to large messages.
func (m *Message) Body(maxBytes int) (body []byte, err error) {
	const isCompressed, withLZ4, withZstd = 1, 1, 2
	if m.IsBatch() {
		return nil, errors.New("it is a batch whose messages are damaged")
	}
	if m.flags&isCompressed == 0 {
		return m.body, nil
	}
	var plain io.Reader
	packed := bytes.NewReader(m.body)
	switch m.flags >> 8 & 7 {
	case withLZ4:
		plain = lz4.NewReader(packed)
	case withZstd:
		var decoder *zstd.Decoder
		if decoder, err = zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(1<<27)); err == nil {
			defer decoder.Close()
		}
		plain = decoder
	default:
		plain, err = zlib.NewReader(packed)
	}
	if err == nil {
		body, err = io.ReadAll(io.LimitReader(plain, int64(maxBytes)+1))
	}
	if err != nil {
		return nil, fmt.Errorf("its compression is damaged: %w", err)
	} else if len(body) > maxBytes {
		return nil, fmt.Errorf("it is over %d bytes, the limit of NUMASTASH_MAX_RECORD_BYTES", maxBytes)
	}
	return body, nil
}
