package beats

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/zlib"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/kit/listen"
)

// A frame starts with the version, its type and a number.
const (
	version     = '2'
	headerBytes = 6

	windowFrame     = 'W' // the number counts the events that follow
	jsonFrame       = 'J' // it is the event's sequence number, and a length follows
	compressedFrame = 'C' // it is the length of the zlib stream that holds JSON frames
	ackFrame        = 'A' // it is the sequence number of the last event that is safe
)

// Each connection has a buffer, and each read of one ends a batch of the pipeline.
const bufferBytes = 16 << 10

type limits struct {
	frameBytes, unpackedBytes int
	frameName, unpackedName   string
}

// frameReader passes on each event as it arrives, so that it never holds a window.
type frameReader struct {
	limits
	input *bufio.Reader
	yield func(codec.Record) error
	// missing counts the events that the window still lacks, and sequence is that of the last one passed on.
	missing, sequence uint32
	header            [headerBytes]byte
}

func newFrameReader(input io.Reader, l limits, yield func(codec.Record) error) *frameReader {
	return &frameReader{limits: l, input: bufio.NewReaderSize(input, bufferBytes), yield: yield}
}

// readHeader returns io.EOF only before the first byte.
func (r *frameReader) readHeader(input io.Reader) (frameType byte, number uint32, err error) {
	if _, err := io.ReadFull(input, r.header[:]); err != nil {
		return 0, 0, err
	}
	switch r.header[0] {
	case version:
		return r.header[1], binary.BigEndian.Uint32(r.header[2:]), nil
	case '1':
		return 0, 0, errors.New("the sender speaks version 1 of Lumberjack, and only version 2 is read")
	case 0x16:
		return 0, 0, errors.New("the sender speaks TLS, which needs TLS_CERT_FILE")
	default:
		return 0, 0, errors.New("the sender does not speak Lumberjack: a Beat needs output.logstash")
	}
}

func (r *frameReader) startWindow() error {
	frameType, count, err := r.readHeader(r.input)
	if err == nil && frameType != windowFrame {
		return fmt.Errorf("a frame of type %q stands outside any window", frameType)
	}
	r.missing, r.sequence = count, 0
	return err
}

func (r *frameReader) readWindow() error {
	for r.missing > 0 {
		frameType, number, err := r.readHeader(r.input)
		switch {
		case err != nil:
		case frameType == compressedFrame:
			err = r.readCompressed(int64(number))
		default:
			err = r.readEvent(r.input, frameType, number)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *frameReader) readEvent(input io.Reader, frameType byte, sequence uint32) error {
	if frameType != jsonFrame || r.missing == 0 {
		return fmt.Errorf("a frame of type %q is out of place", frameType)
	}
	if _, err := io.ReadFull(input, r.header[:4]); err != nil {
		return err
	}
	record, err := listen.ReadCounted(input, int64(binary.BigEndian.Uint32(r.header[:])), r.frameBytes, r.frameName)
	if record.Failure == "" {
		record.Form = codec.JSON
	}
	if err == nil {
		err = r.yield(record)
	}
	if err == nil {
		r.missing, r.sequence = r.missing-1, sequence
	}
	return err
}

// inflater is shared, so that only a connection in the middle of a window has one.
type inflater struct {
	packed *bufio.Reader
	zlib   io.ReadCloser
}

var inflaters = sync.Pool{New: func() any { return &inflater{packed: bufio.NewReader(nil)} }}

func (i *inflater) reset(packed io.Reader) (err error) {
	i.packed.Reset(packed)
	if resetter, isUsed := i.zlib.(zlib.Resetter); isUsed {
		return resetter.Reset(i.packed, nil)
	}
	i.zlib, err = zlib.NewReader(i.packed)
	return err
}

func (r *frameReader) readCompressed(length int64) error {
	packed, inflater := io.LimitReader(r.input, length), inflaters.Get().(*inflater)
	defer inflaters.Put(inflater)
	if err := inflater.reset(packed); err != nil {
		return err
	}
	unpacked := &io.LimitedReader{R: inflater.zlib, N: int64(r.unpackedBytes) + 1}
	for {
		frameType, sequence, err := r.readHeader(unpacked)
		isAtEnd := errors.Is(err, io.EOF)
		if err == nil {
			err = r.readEvent(unpacked, frameType, sequence)
		}
		switch {
		case unpacked.N == 0:
			return fmt.Errorf("a batch unpacks to more than the limit of %d bytes (%s)", r.unpackedBytes, r.unpackedName)
		case isAtEnd:
			_, err = io.Copy(io.Discard, packed)
			return err
		case err != nil:
			return err
		}
	}
}
