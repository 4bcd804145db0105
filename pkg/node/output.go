package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/metrics"
	"github.com/numastash/numastash/pkg/parts"
)

type sourceSettings struct {
	Codec    string                      `default:"line" oneof:"line,plain,json,raw" desc:"How an input becomes events: a message for each line, one for the whole input, an event for each JSON value, or the bytes as they are."`
	Charset  codec.Charset               `default:"UTF-8" desc:"The input's character set. A byte order mark overrides it."`
	Mode     string                      `default:"batch" oneof:"batch" desc:"A batch reads what there is and ends."`
	Type     string                      `desc:"The type field of events that have none."`
	Tags     config.List[event.Template] `desc:"Tags to add. The next filter passes them on as Numaflow tags."`
	AddField NewFields                   `desc:"Fields to add. Their templates can read @metadata."`
	ID       string                      `desc:"The name in metrics, logs and failure reasons."`
}

func (s *sourceSettings) check() error {
	if s.Codec == "raw" && !s.Charset.IsUTF8() {
		return config.Wrongf("CHARSET", "the raw codec leaves bytes as they are")
	}
	return nil
}

// Output is where a source sends what it reads. It applies the codec and the common options.
// Only the goroutine of [Source.Read] may use it. After an error from it, Read should return.
type Output struct {
	*reporter
	feed         *Feed
	common       sourceSettings
	decoder      codec.Decoder
	now          func() time.Time
	messageLimit int
	decorates    bool

	event        *event.Event
	pending      []event.Message
	pendingBytes int
	lastChunk    int // a guess at the next one's length
	tally        metrics.Tally
	busySince    time.Time
}

// Input is a stream of records: a file, an object, a broker's message.
type Input struct {
	Name   string // for failure reports
	Reader io.Reader
	// Metadata is every event's @metadata, or nil.
	Metadata *event.Value
}

const (
	chunkMessages = 500
	chunkBytes    = 1 << 20
)

var typeField = event.Path("type")

func (s *Setup) newOutput(d *Definition, common sourceSettings) *Output {
	return &Output{
		reporter: s.newReporter(d, cmp.Or(common.ID, d.Name)),
		common:   common,
		decoder:  codec.Decoder{Codec: common.Codec, Charset: common.Charset, MaxRecordBytes: s.MaxRecordBytes, Limits: s.Limits},
		now:      s.Now, messageLimit: s.messageLimit(), event: event.New(s.Limits),
		decorates: common.Type != "" || len(common.Tags) > 0 || len(common.AddField) > 0,
	}
}

// Decode sends an input's records. If the input is damaged, it sends what could be read and
// a failure event, and returns nil, so that the source goes on.
func (o *Output) Decode(ctx context.Context, in Input) error {
	base := o.baseMessage(in)
	var stopped error
	reader := readerFunc(func(p []byte) (n int, err error) {
		// Nothing is held back while we wait for more.
		if stopped = o.flush(nil); stopped == nil {
			n, err = readUnlessDone(ctx, in.Reader, p)
			base.EventTime, o.busySince = o.now(), time.Now()
			if n == 0 {
				stopped = ctx.Err()
			}
		}
		return n, cmp.Or(stopped, err)
	})
	err := o.decoder.Decode(reader, func(record codec.Record) error { return o.add(&base, in.Name, record) })
	if err == nil || stopped != nil || errors.Is(err, context.Canceled) {
		return cmp.Or(stopped, err, o.flush(nil))
	}
	return o.Fail(in, err)
}

// Fail sends an event, tagged _sourcefailure, that says why an input could not be read.
// A bounded run then exits 1.
func (o *Output) Fail(in Input, reason error) error {
	base, record := o.baseMessage(in), codec.Record{Failure: codec.SourceFailure, Err: reason}
	if cut, ok := errors.AsType[*codec.CutShort](reason); ok {
		record.Data = cut.Rest
	}
	return cmp.Or(o.add(&base, in.Name, record), o.flush(nil))
}

// Send sends ready messages, without the codec. One without an event time gets the time of reading.
func (o *Output) Send(messages ...event.Message) error {
	o.busySince = time.Now()
	for _, m := range messages {
		if m.EventTime.IsZero() {
			m.EventTime = o.now()
		}
		if err := o.add(&m, "", codec.Record{Data: m.Payload, Form: codec.Payload}); err != nil {
			return err
		}
	}
	return o.flush(nil)
}

// AfterAck has done called once all that was sent so far is acknowledged: the moment to commit
// a position or delete an input. Calls come in order, on another goroutine, and must be quick.
func (o *Output) AfterAck(done func()) error {
	return o.flush(done)
}

func (o *Output) baseMessage(in Input) event.Message {
	o.busySince = time.Now()
	base := event.Message{EventTime: o.now()}
	if in.Metadata != nil {
		base.Metadata = in.Metadata.AppendJSON(nil)
	}
	return base
}

func (o *Output) add(base *event.Message, input string, record codec.Record) error {
	m := *base
	m.Payload = record.Data
	if o.decorates || record.Failure != "" || record.Form == codec.Text || record.Form == codec.Untidy {
		m = o.shape(&m, input, record)
	}
	if o.pending == nil {
		o.pending = make([]event.Message, 0, o.lastChunk+o.lastChunk/8)
	}
	first := len(o.pending)
	o.pending = o.appendSized(o.pending, m, o.messageLimit)
	for i := first; i < len(o.pending); i++ {
		added := &o.pending[i]
		added.SourceTags, added.Tags = added.Tags, nil
	}
	if record.Failure == codec.SourceFailure && len(o.pending) > first+1 {
		o.pending[first].SourceTags = append(parts.Tags(), codec.SourceFailure) // a bounded run must still fail
	}
	if o.tally.In++; o.pending[first].Failed() {
		o.tally.Failed++
	}
	if o.pendingBytes += len(m.Payload); len(o.pending) >= chunkMessages || o.pendingBytes >= chunkBytes {
		return o.flush(nil)
	}
	return nil
}

func (o *Output) shape(m *event.Message, input string, record codec.Record) event.Message {
	e := o.event
	if record.Form == codec.Text {
		e.ResetText(m)
	} else if err := e.Reset(m); err != nil {
		record.Failure, record.Err = codec.JSONParseFailure, err
	} else if record.Form == codec.Untidy {
		e.Normalize()
	}
	if record.Failure != "" {
		o.markFailure(record.Failure, input, record.Err)
	}
	if err := o.decorate(e); err != nil {
		o.markFailure("_addfieldfailure", input, err)
	}
	return e.Message()
}

// markFailure writes the reason for an unreadable input into the payload too, because no sink writes @metadata.
func (o *Output) markFailure(tag, input string, err error) {
	e := o.event
	if tag == codec.SourceFailure {
		report := e.NewObject()
		report.Put("input", e.NewString(input))
		report.Put("error", e.NewString(o.reason(err)))
		e.Root().Put("failure", report)
	}
	if input != "" {
		err = fmt.Errorf("%s: %w", input, err)
	}
	e.Fail(tag)
	e.SetError(o.id + ": " + o.reason(err))
	o.warn("could not read all of an input", err)
}

func (o *Output) decorate(e *event.Event) error {
	if o.common.Type != "" && e.Get(typeField) == nil {
		e.Root().Put("type", e.NewString(o.common.Type))
	}
	err := addFields(e, o.common.AddField)
	for _, tag := range o.common.Tags {
		e.AddTag(tag.Render(e))
	}
	return err
}

func (o *Output) flush(afterAck func()) error {
	if len(o.pending) == 0 && afterAck == nil {
		return nil
	}
	o.tally.Out, o.tally.Time = len(o.pending), time.Since(o.busySince)
	if o.tally.Out > 0 {
		o.counters.Add(o.tally)
	}
	c := &chunk{messages: o.pending, waiting: len(o.pending), afterAck: afterAck}
	o.lastChunk = min(max(len(o.pending), o.lastChunk/2), chunkMessages)
	o.pending, o.pendingBytes, o.tally = nil, 0, metrics.Tally{}
	err := o.feed.push(c)
	o.busySince = time.Now()
	return err
}
