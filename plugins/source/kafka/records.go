package kafka

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"
	"time"

	"github.com/segmentio/kafka-go/protocol"
	"github.com/twmb/franz-go/pkg/kmsg"
)

type record struct {
	offset     int64
	time       time.Time
	key, value []byte // a tombstone's value is nil
	headers    []protocol.Header
}

// batch is a record batch, or a message of the formats before Kafka 0.11.
type batch struct {
	data       []byte
	last       int64 // it counts records that compaction has removed
	attributes protocol.Attributes
	producer   int64
	appended   time.Time // if the broker's time replaces the records'
}

// Where a batch's header has its fields.
const (
	lengthAt, lengthEnd, magicAt, attributesAt = 8, 12, 16, 21
	lastDeltaAt, maxTimeAt, producerAt         = 23, 35, 43
	countAt, headerEnd                         = 57, 61

	logAppendTime protocol.Attributes = 1 << 3
)

var errDamaged = errors.New("a batch of records is damaged")

// cutBatch returns the first batch. It has no data if it is incomplete, as an answer's last may be.
func cutBatch(data []byte) (batch, error) {
	number := binary.BigEndian
	if len(data) <= magicAt || len(data)-lengthEnd < int(number.Uint32(data[lengthAt:])) {
		return batch{}, nil
	}
	b := batch{data: data[:lengthEnd+int(number.Uint32(data[lengthAt:]))], last: int64(number.Uint64(data))}
	if data[magicAt] < 2 && len(b.data) > magicAt {
		return b, nil
	}
	if len(b.data) < headerEnd {
		return batch{}, errDamaged
	}
	b.last += int64(number.Uint32(data[lastDeltaAt:]))
	b.attributes, b.producer = protocol.Attributes(number.Uint16(data[attributesAt:])), int64(number.Uint64(data[producerAt:]))
	if b.attributes&logAppendTime != 0 {
		b.appended = time.UnixMilli(int64(number.Uint64(data[maxTimeAt:])))
	}
	return b, nil
}

type abortedTransaction = kmsg.FetchResponseTopicPartitionAbortedTransaction

// eachRecord yields the records from one offset up to another, without transactions' markers and what
// was aborted. It returns the offset to go on from.
func eachRecord(answer *fetched, next, end int64, yield func(*record) error) (int64, error) {
	pending := slices.SortedFunc(slices.Values(answer.AbortedTransactions), func(a, b abortedTransaction) int { return cmp.Compare(a.FirstOffset, b.FirstOffset) })
	aborting := map[int64]bool{}
	for rest := answer.RecordBatches; next < end; {
		b, err := cutBatch(rest)
		if b.data == nil {
			return next, err
		}
		for rest = rest[len(b.data):]; len(pending) > 0 && pending[0].FirstOffset <= b.last; pending = pending[1:] {
			aborting[pending[0].ProducerID] = true
		}
		if b.attributes.Control() {
			delete(aborting, b.producer)
		} else if !b.attributes.Transactional() || !aborting[b.producer] {
			err = b.each(func(r *record) error {
				if r.offset < next || r.offset >= end {
					return nil
				}
				next = r.offset + 1
				return yield(r)
			})
		}
		if err != nil {
			return next, err
		}
		next = min(end, max(next, b.last+1))
	}
	return next, nil
}

// each has kafka-go check the checksum and decompress.
func (b *batch) each(yield func(*record) error) error {
	if b.data[magicAt] < 2 {
		return b.eachLegacy(yield)
	}
	var set protocol.RecordSet
	sized := binary.BigEndian.AppendUint32(make([]byte, 0, 4+len(b.data)), uint32(len(b.data)))
	if _, err := set.ReadFrom(bytes.NewBuffer(append(sized, b.data...))); err != nil || set.Records == nil {
		return cmp.Or(err, errDamaged)
	}
	for range binary.BigEndian.Uint32(b.data[countAt:]) {
		read, err := set.Records.ReadRecord()
		if errors.Is(err, io.EOF) { // kafka-go drops what it cannot read
			return errDamaged
		} else if err != nil {
			return err
		}
		key, keyErr := drain(read.Key)
		value, valueErr := drain(read.Value)
		if err := cmp.Or(keyErr, valueErr); err != nil {
			return err
		}
		if err := yield(&record{read.Offset, cmp.Or(b.appended, read.Time).UTC(), key, value, read.Headers}); err != nil {
			return err
		}
	}
	return nil
}

// drain gives kafka-go its memory back.
func drain(content protocol.Bytes) ([]byte, error) {
	if content == nil {
		return nil, nil
	}
	data, err := protocol.ReadAll(content)
	return data, cmp.Or(err, content.Close())
}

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
