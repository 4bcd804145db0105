// Package codec turns a source's bytes into records, and a sink's events into bytes.
package codec

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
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

// The failure tags of records.
const (
	SourceFailure    = "_sourcefailure"
	JSONParseFailure = event.JSONParseFailure
)

// Record is one event's worth of input. Its bytes never change.
type Record struct {
	Data []byte
	Form Form
	// Failure is a failure tag, and Err the reason for it. After [SourceFailure], Data is
	// only the start of what could not be read.
	Failure string
	Err     error
	// After is the position behind the record.
	After Position
}

// Lines is the codec of --local, which no user names: each line is a payload.
const Lines = "lines"

// Decoder reads inputs with one codec.
type Decoder struct {
	Decoding
	MaxRecordBytes int
	Limits         event.Limits
}

const readBytes = 64 << 10

// Decode yields an input's records. If the input is damaged, it yields what could be read
// and then returns the error. It stops at an error from yield, and returns that.
func (d Decoder) Decode(input io.Reader, yield func(Record) error) error {
	return d.Resume(Stream{Reader: input}, yield)
}

// Resume is [Decoder.Decode] for the records after a position.
func (d Decoder) Resume(stream Stream, yield func(Record) error) error {
	if stream.RecordsUnder != "" {
		d.Codec = "json"
	}
	size := readBytes
	inMemory, isMessage := stream.Reader.(*bytes.Reader)
	if isMessage {
		size = min(size, inMemory.Len()+1)
	}
	end := &ending{input: stream.Reader, waits: stream.Growing}
	raw := bufio.NewReaderSize(end, size)
	w := &window{input: raw, limit: d.MaxRecordBytes, firstChunk: min(size, firstChunkBytes), taken: int(stream.From.Restart)}
	// Such an input is of use only when it is complete.
	if stream.Growing && (d.isWhole() || stream.From.Restart == 0 && d.compressionOf(raw) != "") {
		if end.waits = false; !stream.Quiet || stream.Unfinished {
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
		if w.input = content; d.Codec != "raw" && d.Codec != "xlsx" {
			w.input, w.taken, transcoded = d.Charset.reader(content)
		}
	}
	w.hasHoles = d.readsText() && !d.isWhole() && !d.separatesByNUL()
	if stream.From.Offset == 0 && d.readsText() {
		w.skipHole()
		if err := w.requireText(); err != nil {
			return withPayload(err, inMemory)
		}
	}
	if transcoded {
		yield = markingUndecodable(yield)
	}
	return d.split(w, &tracker{
		window: w, position: stream.From, next: yield,
		direct: content == raw && !transcoded && !d.isWhole(), isWhole: d.isWhole(),
	}, stream)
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

func (d Decoder) isWhole() bool {
	return d.Codec == "raw" || d.Codec == "plain" || d.Codec == "xlsx"
}

func (d Decoder) split(w *window, t *tracker, stream Stream) error {
	switch d.Codec {
	case "line":
		return w.lines(Text, t.yield)
	case Lines:
		return w.lines(Payload, t.yield)
	case "plain":
		return w.whole(Text, t.yield)
	case "raw":
		return w.whole(Payload, t.yield)
	case "multiline":
		return (&joiner{Decoding: &d.Decoding, tracker: t}).read(stream.Quiet && !stream.Unfinished)
	case "csv":
		return (&csvReader{Decoder: &d, tracker: t}).read(stream.Quiet)
	case "xlsx":
		return d.readWorkbook(t)
	case "json":
		t.json = &jsonReader{window: w, arena: event.NewArena(d.Limits), yield: t.yield}
		if stream.RecordsUnder != "" {
			t.direct = false
			return t.json.readUnder(stream.RecordsUnder)
		}
		return t.json.read()
	default:
		return fmt.Errorf("unknown codec %q", d.Codec)
	}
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
