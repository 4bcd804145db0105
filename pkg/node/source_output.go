package node

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync/atomic"
	"time"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/parts"
	"github.com/numastash/numastash/pkg/lang/timefmt"
)

// Output is where a source sends what it reads. It applies the codec and the common options.
// One goroutine at a time may use it, and [Output.Fork] gives others their own. After an error from it, Read should return.
type Output struct {
	// Enrich, if set, is called with each event before the common options apply, to add what only the source
	// knows. It is not called for a payload that the codec leaves as it is.
	Enrich func(e *event.Event)

	*outputSettings
	reached bool // the upstream has answered once

	abandoned    <-chan struct{}
	err          error // why nothing more can be sent
	event        *event.Event
	memory       *sourceMemory // nil unless it is used again
	pending      []event.Message
	pendingBytes int
	lastChunk    int // a guess at the next one's length
	tally        Tally
	busySince    time.Time
	readAt       time.Time // of the pending messages
	hasSlot      bool
	partition    int32
	// acked is the callback of the input that is being read, and position how far that is.
	acked        func(codec.Position)
	position     codec.Position
	input        int64
	inputWritten time.Time
}

// outputSettings is what an [Output] shares with its forks. It does not change once the source reads.
type outputSettings struct {
	*reporter
	feed         *Feed
	common       sourceSettings
	decoder      codec.Decoder
	now          func() time.Time
	newEvent     func() *event.Event
	messageLimit int
	decorates    bool
	shard        Shard
	execution    Execution
	times        *timeGuard
	// idSalt keeps apart the events of two vertices that read the same, and those before and after a STATE_RESET.
	idSalt []byte
}

// Input is a stream of records: a file, an object.
type Input struct {
	Name string // for failure reports
	// Version tells this input from every other of the upstream, also from an earlier or later one of the same name.
	// It is the same after a restart, so that the events get the same ids again. Without it they get none.
	Version string
	codec.Stream
	// Metadata is every event's @metadata, or nil.
	Metadata *event.Value
	// TimeField, if set, is the field of a JSON record that is its event time.
	TimeField string
	// ReadOnce marks an input that cannot be resumed. If its reader fails within a record, that part goes on as a failure.
	ReadOnce bool
	// IsAtHand says that Reader never waits for a writer, as that of a file on a disk does not. Batches are then filled across reads.
	IsAtHand bool
	// IsHeader, if set, is shown each record, and tells those that are no event.
	IsHeader func(codec.Record) bool
	// Acked, if set, is called as [Output.AfterAck] calls, with each position up to which all is acknowledged.
	Acked func(codec.Position)
	// Written, if set, is when the input was last written. The source's lag counts from it.
	Written time.Time
	// ReadTo, if set, is kept at the offset up to which Reader has been read: see [Output.WatchUnread].
	ReadTo *atomic.Int64
}

const (
	chunkMessages = 500
	chunkBytes    = 1 << 20
)

func (s *Setup) newOutput(common sourceSettings, decoder codec.Decoder, feed *Feed) *Output {
	o := &outputSettings{
		feed:    feed,
		common:  common,
		decoder: decoder,
		now:     s.Now, messageLimit: s.messageLimit(), newEvent: s.newEvent,
		decorates: common.Type != "" || len(common.Tags) > 0 || len(common.AddField) > 0 || common.KeepOriginal,
		shard:     Shard{s.Place.Replica, max(common.Shards, 1)},
		execution: ExecutionAt(s.Now().In(s.general.Timezone.Location)),
	}
	o.times, o.idSalt = s.newTimeGuard(), []byte(s.Place.Vertex+" "+s.store.settings.Reset)
	if s.host.Link == Pipe { // --local is the only reader
		o.shard = Shard{0, 1}
	}
	return &Output{outputSettings: o, event: s.newEvent(), partition: int32(o.shard.Index)}
}

// Fork returns an output for another goroutine, such as a connection's. That must have ended when [Source.Read] returns.
// Once ctx ends, the fork waits no longer for room in the pipeline. After an error it sends nothing, and calls no new callback.
func (o *Output) Fork(ctx context.Context) *Output {
	return &Output{outputSettings: o.outputSettings, abandoned: ctx.Done(), event: o.newEvent(), partition: int32(o.shard.Index)}
}

// Decode sends an input's records, and returns the position after the last. If the input is
// damaged, it sends what could be read and a failure event, and the position says so. An error
// of the reader itself is returned: nothing is lost then, and decoding can resume at the position.
// A growing input that waits for more returns [codec.ErrNotYet].
func (o *Output) Decode(ctx context.Context, in Input) (codec.Position, error) {
	base, input := o.baseMessage(in), in.Reader
	in.Path = in.Name
	o.acked, o.position, o.inputWritten = in.Acked, in.From, in.Written
	o.input = o.feed.inputs.Add(1)
	defer func() { o.acked, o.inputWritten = nil, time.Time{} }()
	readTo := cmp.Or(in.ReadTo, new(atomic.Int64))
	readTo.Store(in.From.Restart)
	var stopped error
	in.Reader = readerFunc(func(p []byte) (n int, err error) {
		n, err = o.read(ctx, input, p, in.IsAtHand)
		readTo.Add(int64(n))
		base.EventTime = o.now()
		if err != nil && err != io.EOF { //nolint:errorlint // only EOF itself is a clean end
			stopped = err
		}
		if stopped != nil && !in.ReadOnce {
			err = &codec.Interrupted{Err: stopped}
		}
		return n, err
	})
	if o.memory != nil && !o.feed.listens() && o.Enrich == nil && in.IsHeader == nil {
		in.NewBuffer = o.memory.newBuffer
	}
	var ids recordIDs
	if in.Version != "" {
		ids.input = event.NewID(in.Version).ExtendBy(o.idSalt)
	}
	err := o.decoder.Resume(in.Stream, func(record codec.Record) error {
		o.position, base.ID = record.After, ids.next(&record)
		if in.IsHeader != nil && in.IsHeader(record) {
			return nil
		}
		if in.TimeField == "" {
			return o.add(&base, in.Name, &record)
		}
		return o.addAt(o.timeOf(record, in.TimeField), base, in.Name, &record)
	})
	if stopped != nil && o.memory != nil { // a read that was given up may still fill its buffer
		o.memory.input = nil
	}
	switch cut, isCut := errors.AsType[*codec.CutShort](err); {
	case in.ReadOnce && isCut && len(cut.Rest) > 0:
		return o.position, o.Fail(in, err)
	case stopped != nil: // a decompressor may have put it in its own words
		err = stopped
	case errors.Is(err, codec.ErrNotYet):
		err = codec.ErrNotYet
	case err != nil && !errors.Is(err, errClosed):
		o.position.Damaged = true
		return o.position, o.Fail(in, err)
	}
	return o.position, cmp.Or(o.flush(nil), err)
}

// read holds nothing back while it waits for more.
func (o *Output) read(ctx context.Context, input io.Reader, p []byte, isAtHand bool) (int, error) {
	if isAtHand {
		if err := cmp.Or(o.err, ctx.Err()); err != nil {
			return 0, err
		}
		return input.Read(p)
	}
	if err := o.flush(nil); err != nil {
		return 0, err
	}
	defer func() { o.busySince = time.Now() }()
	return readUnlessDone(ctx, input, p)
}

// ReadHeader shows isHeader the records at an input's start, until one is no header. It is for an input that
// [Output.Decode] then resumes. It sends nothing, and returns only an error of the reader: Decode reports any damage.
func (o *Output) ReadHeader(start io.Reader, isHeader func(codec.Record) bool) (stopped error) {
	reader := readerFunc(func(p []byte) (int, error) {
		n, err := start.Read(p)
		if err != io.EOF {
			stopped = cmp.Or(stopped, err)
		}
		return n, err
	})
	_ = o.decoder.Decode(reader, func(record codec.Record) error {
		if !isHeader(record) {
			return errClosed
		}
		return nil
	})
	return stopped
}

// timeOf returns the zero time for a record that has none.
func (o *Output) timeOf(record codec.Record, field string) time.Time {
	o.event.Recycle()
	value, _ := o.event.ParseBytes(record.Data)
	at, _ := timefmt.ParseISO(value.Field(field).Text(), time.UTC)
	return at
}

// Fail sends an event, tagged _sourcefailure, that says why an input could not be read.
// A local run then exits 1 at its end.
func (o *Output) Fail(in Input, reason error) error {
	base := o.baseMessage(in)
	return cmp.Or(o.add(&base, in.Name, new(failureRecord(reason))), o.flush(nil))
}

func failureRecord(reason error) codec.Record {
	record := codec.Record{Failure: event.SourceFailure, Err: reason}
	if cut, ok := errors.AsType[*codec.CutShort](reason); ok {
		record.Data = cut.Rest
	}
	return record
}

// Send sends a broker's messages. The codec reads each payload, and its events share the
// message's keys, headers, metadata and time. Without a time, they get that of reading.
// A message that can be read again should have an id, made of where it lies, which those of its events extend.
// An empty message, such as a tombstone, goes on as it is under every codec.
func (o *Output) Send(messages ...event.Message) error {
	for _, m := range messages {
		if err := o.Queue(m); err != nil {
			return err
		}
	}
	return o.Flush()
}

// Queue is [Output.Send] for one message, which may then wait for others. Call Flush before waiting for anything.
func (o *Output) Queue(m event.Message) error {
	if m.ID.IsZero() && m.EventTime.IsZero() && o.decoder.IsOneText(m.Payload) { // the common case of a listener
		m.EventTime = o.timeOfReading()
		return o.add(&m, "a message", &codec.Record{Data: m.Payload})
	}
	return o.decodeMessage(m)
}

func (o *Output) decodeMessage(m event.Message) error {
	at, ids := m.EventTime, recordIDs{input: m.ID.ExtendBy(o.idSalt)}
	m.EventTime = o.timeOfReading()
	add := func(record codec.Record) error {
		m.ID = ids.next(&record)
		return o.addAt(at, m, "a message", &record)
	}
	if o.common.Codec == rawCodec || len(m.Payload) == 0 {
		return add(codec.Record{Data: m.Payload, Form: codec.Payload})
	}
	err := o.decoder.DecodeMessage(m.Payload, add)
	if err == nil || errors.Is(err, errClosed) {
		return err
	}
	return add(failureRecord(err))
}

// QueueRecord is [Output.Queue] for a record that needs no codec. The input is named in a failure.
func (o *Output) QueueRecord(input string, record codec.Record) error {
	return o.add(&event.Message{EventTime: o.timeOfReading()}, input, &record)
}

// Flush sends what is queued.
func (o *Output) Flush() error {
	return o.flush(nil)
}

func (o *Output) timeOfReading() time.Time {
	if len(o.pending) == 0 {
		o.readAt, o.busySince = o.now(), time.Now()
	}
	return o.readAt
}

// SendFrom is [Output.Send] for a partitioned source. Numaflow keeps a watermark for each partition.
func (o *Output) SendFrom(partition int32, messages ...event.Message) error {
	o.partition = partition
	return o.Send(messages...)
}

// AfterAck has done called once all that was sent so far is acknowledged: the moment to commit
// a position or delete an input. Calls come in order, on any goroutine, and must be quick.
func (o *Output) AfterAck(done func()) error {
	return cmp.Or(o.flush(nil), o.flush(done))
}

func (o *Output) baseMessage(in Input) event.Message {
	o.busySince = time.Now()
	base := event.Message{EventTime: o.now()}
	if in.Metadata != nil {
		base.Metadata = in.Metadata.AppendJSON(nil)
	}
	return base
}

// addAt gives a record its own event time, if it has one.
func (o *Output) addAt(at time.Time, base event.Message, input string, record *codec.Record) error {
	if at.IsZero() {
		return o.add(&base, input, record)
	}
	if err := o.times.check(at); err != nil {
		at = o.times.standInForFuture(base.EventTime)
		if record.Failure == "" {
			record.Failure, record.Err = FutureFailure, err
		}
	}
	base.EventTime = at
	return o.add(&base, input, record)
}

func (o *Output) add(base *event.Message, input string, record *codec.Record) error {
	if o.pending == nil {
		o.takeSlot()
		o.pending = event.NewBatch(min(o.lastChunk+o.lastChunk/8, chunkMessages))
	}
	first := len(o.pending)
	o.pending = slices.Grow(o.pending, 1)[:first+1] // append would copy the message twice
	m := &o.pending[first]
	*m = *base
	m.Payload = record.Data
	if o.decorates || o.enriches(record) || record.Failure != "" || record.Form == codec.Untidy || record.Form == codec.Text && !o.event.WrapText(m, o.memory.forPayload(len(m.Payload))) {
		o.shape(m, input, record)
	}
	o.pendingBytes += len(m.Payload)
	o.pending = o.fitLast(o.pending, o.messageLimit)
	for i := first; i < len(o.pending); i++ {
		added := &o.pending[i]
		added.SourceTags, added.Tags = added.Tags, nil
	}
	if record.Failure == event.SourceFailure && len(o.pending) > first+1 {
		o.pending[first].SourceTags = append(parts.Tags(), event.SourceFailure) // a bounded run must still fail
	}
	o.tally.In++
	if o.pending[first].Failed() {
		o.tally.Failed++
	}
	if len(o.pending) >= chunkMessages || o.pendingBytes >= chunkBytes {
		return o.flush(nil)
	}
	return nil
}

func (o *Output) flush(afterAck func()) error {
	defer o.releaseSlot()
	if len(o.pending) == 0 && afterAck == nil {
		return nil
	}
	o.tally.Out, o.tally.Time = len(o.pending), time.Since(o.busySince)
	if o.tally.Out > 0 {
		o.counters.add(o.tally)
	}
	c := &chunk{messages: event.TrimBatch(o.pending), length: len(o.pending), waiting: len(o.pending), partition: o.partition, afterAck: afterAck, since: o.waitingSince()}
	if acked, position := o.acked, o.position; acked != nil && afterAck == nil {
		c.afterAck, c.input = func() { acked(position) }, o.input
	}
	o.lastChunk = min(max(len(o.pending), o.lastChunk/2), chunkMessages)
	o.pending, o.pendingBytes, o.tally = nil, 0, Tally{}
	if o.err == nil { // or a callback would stand for what was never sent
		c.scratches = o.memory.takeFull()
		o.err = o.feed.push(c, o.abandoned)
	}
	o.busySince = time.Now()
	return o.err
}
