package codec

import (
	"errors"

	"github.com/numastash/numastash/pkg/event"
)

// Input is what a [Format] splits. It gives each record its position, and holds back those that were delivered before or may be incomplete.
type Input struct {
	*Window
	Limits event.Limits
	// Position is that after the last record. A codec may set its Context.
	Position Position
	// Quiet, Unfinished and Path are those of the [Stream].
	Quiet, Unfinished bool
	Path              string

	json     *jsonReader
	direct   bool // offsets are the input's own
	isWhole  bool // the input is one record
	next     func(Record) error
	handOver func(Position)
}

// Yield passes on a record that ends at the window's offset, unless an interruption may have cut it.
func (in *Input) Yield(r Record) error {
	return in.yield(&r)
}

func (in *Input) yield(r *Record) error {
	if in.err != nil && in.IsInterrupted() && !in.closesItself(r) {
		return in.err
	}
	return in.yieldUpTo(r, int64(in.Offset))
}

func (in *Input) closesItself(r *Record) bool {
	return r.Failure == "" && r.Form != Text && in.json != nil && isOpening(r.Data[0])
}

// YieldUpTo passes on a record that is known to be whole.
func (in *Input) YieldUpTo(r Record, end int64) error {
	return in.yieldUpTo(&r, end)
}

func (in *Input) yieldUpTo(r *Record, end int64) error {
	if end <= in.Position.Offset && end > 0 {
		return nil
	}
	return in.yieldHolding(r, end, "")
}

// YieldHolding is for a codec that [Format].Holds. It has read up to end, and still holds some lines.
func (in *Input) YieldHolding(r Record, end int64, held Held) error {
	return in.yieldHolding(&r, end, held)
}

func (in *Input) yieldHolding(r *Record, end int64, held Held) error {
	in.Position.Unended = 0
	if !in.isWhole && in.endsInMidLine(end) && !in.closesItself(r) {
		in.Position.Unended = end - in.Position.Offset
	}
	if r.Failure == event.SourceFailure {
		in.Position.Damaged = true
	}
	in.moveTo(end, held)
	r.After = in.Position
	return in.next(*r)
}

func (in *Input) lines(form Form) error {
	in.AcceptLoneCRs()
	for in.HasRecord() {
		var line Record
		if in.takeLine(&line, form); !isBlankLine(line.Data) || line.Failure != "" {
			if err := in.yield(&line); err != nil {
				return err
			}
		}
	}
	return in.Failure()
}

func (in *Input) moveTo(end int64, held Held) {
	in.Position.Offset, in.Position.Held = end, held
	if in.direct && (in.json == nil || !in.json.inArray && !in.json.unclosed) {
		in.Position.Restart = end
	}
}

// HandOver reports whether the input has been read to its end and goes on in another, which then gets the held lines.
func (in *Input) HandOver(end int64, held Held) bool {
	if in.handOver == nil || in.Failure() != nil && !errors.Is(in.Failure(), ErrNotYet) {
		return false
	}
	in.moveTo(end, held)
	in.handOver(in.Position)
	return true
}

// Format says how an input is split into records. It is what a decoder's constructor returns.
type Format struct {
	// Split yields the records in order. It is called from many goroutines at once, each with an input of its own.
	Split func(in *Input) error
	// Binary marks input that is no text. It has no character set, and only gzip and zstd are undone.
	Binary bool
	// Whole marks input that is of use only when it is complete. Its positions need not count bytes.
	Whole bool
	// KeepsNULs is for text in which a NUL before a record is data, and not a hole in the file.
	KeepsNULs bool
	// Holds is for records whose lines may lie among those of others, or in two files. The codec skips
	// to its position's Offset, takes up its Held, and uses [Input.YieldHolding] and [Input.HandOver].
	Holds bool
	// Verbatim says that a record is a piece of the input's text, and not something made of it.
	Verbatim bool
	// KeepsNothing says that the codec holds on to no part of the window's data when it reads on.
	KeepsNothing bool

	anyBytes    bool // it is decoded as text, but need not look like it
	isWholeText bool
}

func (f Format) isText() bool {
	return !f.Binary && !f.anyBytes
}

// Lines makes a record of each line that is not blank.
func Lines(form Form) Format {
	return Format{Split: func(in *Input) error { return in.lines(form) }, Verbatim: form != Payload, anyBytes: form == Payload}
}

// Whole makes one record of the input.
func Whole(form Form) Format {
	return Format{Split: func(in *Input) error { return in.whole(form, in.Yield) }, Whole: true, Binary: form == Payload, Verbatim: form != Payload, isWholeText: form == Text}
}

// JSONValues makes a record of each JSON value, and of each element of a top-level array.
func JSONValues() Format {
	return Format{Split: func(in *Input) error { return newJSONReader(in).read() }, Verbatim: true}
}

// JSONUnder is for an input that is one JSON object, whose only field is the array of the records.
func JSONUnder(field string) Format {
	return Format{Split: func(in *Input) error {
		in.direct = false
		return newJSONReader(in).readUnder(field)
	}}
}
