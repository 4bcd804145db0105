package codec

import "github.com/numastash/numastash/pkg/event"

// Input is what a [Format] splits. It gives each record its position, and holds back those that were delivered before or may be incomplete.
type Input struct {
	*Window
	Limits event.Limits
	// Position is that after the last record. A codec may set its Context.
	Position Position
	// Quiet and Unfinished are those of the [Stream].
	Quiet, Unfinished bool

	json    *jsonReader
	direct  bool // offsets are the input's own
	isWhole bool // the input is one record
	next    func(Record) error
}

// Yield passes on a record that ends at the window's offset, unless an interruption may have cut it.
func (in *Input) Yield(r Record) error {
	if in.err != nil && in.IsInterrupted() && !in.closesItself(r) {
		return in.err
	}
	return in.YieldUpTo(r, int64(in.Offset))
}

func (in *Input) closesItself(r Record) bool {
	return r.Failure == "" && r.Form != Text && in.json != nil && isOpening(r.Data[0])
}

// YieldUpTo passes on a record that is known to be whole.
func (in *Input) YieldUpTo(r Record, end int64) error {
	if end <= in.Position.Offset && end > 0 {
		return nil
	}
	in.Position.Unended = 0
	if !in.isWhole && in.endsInMidLine(end) && !in.closesItself(r) {
		in.Position.Unended = end - in.Position.Offset
	}
	in.Position.Offset = end
	in.Position.Damaged = in.Position.Damaged || r.Failure == event.SourceFailure
	if in.direct && (in.json == nil || !in.json.inArray && !in.json.unclosed) {
		in.Position.Restart = end
	}
	r.After = in.Position
	return in.next(r)
}
