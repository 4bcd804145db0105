package kafka

import (
	"bytes"
	"cmp"
	"hash/crc32"
	"io"
	"time"

	"github.com/segmentio/kafka-go/protocol"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// eachLegacy reads a message of the formats before Kafka 0.11, which may wrap compressed ones.
// kafka-go numbers those as if compaction had left no gaps.
func (b *batch) eachLegacy(yield func(*record) error) error {
	outer, err := readLegacy(b.data)
	if err != nil {
		return err
	}
	attributes := protocol.Attributes(outer.Attributes)
	messages := []kmsg.MessageV1{outer}
	if attributes.Compression() != 0 {
		messages, err = unwrap(outer)
	}
	if err != nil || len(messages) == 0 {
		return err
	}
	// In format 1 the inner offsets are relative, and the outer one is the last message's.
	base := max(0, outer.Offset-messages[len(messages)-1].Offset)
	for _, m := range messages {
		if attributes&logAppendTime != 0 {
			m.Timestamp = outer.Timestamp
		}
		if err := yield(&record{offset: base + m.Offset, time: time.UnixMilli(m.Timestamp).UTC(), key: m.Key, value: m.Value}); err != nil {
			return err
		}
	}
	return nil
}

func unwrap(outer kmsg.MessageV1) ([]kmsg.MessageV1, error) {
	codec := protocol.Attributes(outer.Attributes).Compression().Codec()
	if codec == nil {
		return nil, errDamaged
	}
	decompressor := codec.NewReader(bytes.NewReader(outer.Value))
	data, err := io.ReadAll(decompressor)
	if err = cmp.Or(err, decompressor.Close()); err != nil {
		return nil, err
	}
	var messages []kmsg.MessageV1
	for len(data) > 0 {
		inner, err := cutBatch(data)
		if inner.data == nil {
			return nil, cmp.Or(err, errDamaged)
		}
		m, err := readLegacy(inner.data)
		if err != nil {
			return nil, err
		}
		messages, data = append(messages, m), data[len(inner.data):]
	}
	return messages, nil
}

// readLegacy gives format 0 as format 1 without a time.
func readLegacy(data []byte) (m kmsg.MessageV1, err error) {
	if data[magicAt] == 0 {
		var old kmsg.MessageV0
		err = old.ReadFrom(data)
		m = kmsg.MessageV1{Offset: old.Offset, CRC: old.CRC, Attributes: old.Attributes, Key: old.Key, Value: old.Value}
	} else {
		err = m.ReadFrom(data)
	}
	if err != nil || uint32(m.CRC) != crc32.ChecksumIEEE(data[magicAt:]) {
		return m, errDamaged
	}
	return m, nil
}
