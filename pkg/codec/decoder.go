// Package codec is what codecs are made of. For a source it unpacks and decodes an input, and keeps positions
// in it, while a [Format] splits it into records. For a sink, an [Encoder] turns events into bytes.
package codec

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/event"
)

// Form says what a record's bytes are.
type Form uint8

// The forms.
const (
	Text    Form = iota // the text of a message field
	JSON                // one JSON value, on one line and in UTF-8
	Untidy              // one JSON value with line breaks, or with bytes that are not UTF-8
	Payload             // a payload, to be left as it is
)

// JSONParseFailure tags a record that is not JSON.
const JSONParseFailure = event.JSONParseFailure

// Record is one event's worth of input. Its bytes never change.
type Record struct {
	Data []byte
	Form Form
	// Failure is a failure tag, and Err the reason for it. After [event.SourceFailure], Data is
	// only the start of what could not be read.
	Failure string
	Err     error
	// After is the position behind the record.
	After Position
}

// Decoder reads inputs with one codec. It is safe for concurrent use.
type Decoder struct {
	Format
	Charset        Charset
	MaxRecordBytes int
	Limits         event.Limits
	// FrameLimit is set for a listener, to the variable behind MaxRecordBytes. Its inputs are
	// many and not to be trusted, so each gets small buffers, and none is unpacked.
	FrameLimit string
}

const readBytes = 64 << 10

// NewWindow returns a window on an input's bytes as they are.
func (d Decoder) NewWindow(input io.Reader) *Window {
	w := &Window{input: input, Limit: d.MaxRecordBytes, limitName: "NUMASTASH_MAX_RECORD_BYTES", firstChunk: firstChunkBytes, chunk: chunkBytes}
	if d.FrameLimit != "" {
		w.limitName, w.chunk = d.FrameLimit, connectionChunkBytes
	}
	return w
}

// DecodeMessage is [Decoder.Decode] for bytes that will never change.
func (d Decoder) DecodeMessage(payload []byte, yield func(Record) error) error {
	if d.IsOneText(payload) {
		return yield(Record{Data: payload})
	}
	return d.Decode(bytes.NewReader(payload), yield)
}

// IsOneText reports whether a listener's frame is a [Text] record as it stands, and so needs no decoding.
func (d *Decoder) IsOneText(frame []byte) bool {
	return d.isWholeText && d.FrameLimit != "" && d.Charset.IsUTF8() && len(frame) > 0 && len(frame) <= d.MaxRecordBytes
}

// Decode yields an input's records. If the input is damaged, it yields what could be read
// and then returns the error. It stops at an error from yield, and returns that.
func (d Decoder) Decode(input io.Reader, yield func(Record) error) error {
	return d.Resume(Stream{Reader: input}, yield)
}

// Resume is [Decoder.Decode] for the records after a position.
func (d Decoder) Resume(stream Stream, yield func(Record) error) error {
	if stream.Format.Split != nil {
		d.Format = stream.Format
	}
	size := readBytes
	if d.FrameLimit != "" {
		size = firstChunkBytes
	}
	inMemory, isMessage := stream.Reader.(*bytes.Reader)
	if isMessage {
		size = min(size, inMemory.Len()+1)
	}
	end := &ending{input: stream.Reader, waits: stream.Growing}
	raw := bufio.NewReaderSize(end, size)
	w := d.NewWindow(raw)
	w.firstChunk, w.Offset = min(size, firstChunkBytes), int(stream.From.Restart)
	if d.KeepsNothing {
		w.newBuffer = stream.NewBuffer
	}
	// Such an input is of use only when it is complete.
	if stream.Growing && (d.Whole || stream.From.Restart == 0 && d.compressionOf(raw) != "") {
		end.waits = false
		if !stream.Quiet || stream.Unfinished {
			return &Interrupted{ErrNotYet}
		}
	}
	content, transcoded := raw, false
	if stream.From.Restart == 0 {
		var release func()
		var err error
		if content, release, err = d.decompress(raw); err != nil {
			return withPayload(err, inMemory)
		}
		defer release()
		w.input = content
		if !d.Binary {
			w.input, w.Offset, transcoded = d.Charset.reader(content)
		}
	}
	w.hasHoles = d.isText() && !d.Whole && !d.KeepsNULs
	if stream.From.Offset == 0 && d.isText() {
		w.skipHole()
		if err := w.requireText(); err != nil {
			return withPayload(err, inMemory)
		}
	}
	if transcoded {
		yield = markingUndecodable(yield)
	}
	return d.Split(&Input{
		Window: w, Limits: d.Limits, Position: stream.From, Quiet: stream.Quiet, Unfinished: stream.Unfinished,
		Path: stream.Path, handOver: stream.HandOver,
		next: yield, direct: content == raw && !transcoded && !d.Whole, isWhole: d.Whole,
	})
}

// withPayload has a broker's message go on with its failure. Unlike a file, it does not stay where it was.
func withPayload(err error, message *bytes.Reader) error {
	if message == nil {
		return err
	}
	payload := make([]byte, message.Size())
	_, _ = message.ReadAt(payload, 0) // it is in memory
	return &CutShort{Rest: payload, Err: err}
}

var errUndecodable = errors.New("some bytes are not valid in the input's character set")

// markingUndecodable tags the records in which a character set's decoder had to put U+FFFD.
func markingUndecodable(yield func(Record) error) func(Record) error {
	return func(r Record) error {
		if r.Failure == "" && bytes.Contains(r.Data, []byte(string(utf8.RuneError))) {
			r.Failure, r.Err = event.CharsetFailure, errUndecodable
		}
		return yield(r)
	}
}
