package codec

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/numastash/numastash/pkg/lang/regex"
)

// MultilineFailure tags lines that could not be joined as the pattern says.
const MultilineFailure = "_multilinefailure"

// joiner gathers lines into records.
type joiner struct {
	*Decoding
	*tracker
	pending Record
	end     int64 // of the pending record's last line
}

func (j *joiner) read(quiet bool) error {
	w := j.window
	for w.hasRecord() {
		line := w.nextLine(Text)
		if w.failure() != nil { // that was half a line
			break
		}
		if err := j.add(line); err != nil {
			return err
		}
	}
	// Only the next line could tell that a record is whole, so one that is last waits for a pause.
	if _, waits := errors.AsType[*Interrupted](w.err); waits && (!quiet || !errors.Is(w.err, ErrNotYet)) {
		return w.err
	}
	return cmp.Or(j.flush(), w.failure())
}

func (j *joiner) add(line Record) error {
	matches, err := j.MultilinePattern.Match(string(line.Data), regex.DefaultTimeout, func(int, string, bool) {})
	if err != nil {
		line.Failure, line.Err = cmp.Or(line.Failure, MultilineFailure), cmp.Or(line.Err, err)
	}
	joins, toNext := matches != j.MultilineNegate && line.Failure == "", j.MultilineWhat == "next"
	if len(j.pending.Data)+len(line.Data) >= j.window.limit && (joins || toNext) {
		j.pending.Failure = MultilineFailure
		j.pending.Err = fmt.Errorf("the joined lines are split at the limit of %d bytes (NUMASTASH_MAX_RECORD_BYTES)", j.window.limit)
	}
	if !joins && !toNext || line.Failure != "" || j.pending.Failure != "" {
		if err := j.flush(); err != nil {
			return err
		}
	}
	if j.end = int64(j.window.taken); len(j.pending.Data) == 0 {
		j.pending = line // the window's bytes have no room behind them, so appending copies
	} else {
		j.pending.Data = append(append(j.pending.Data, '\n'), line.Data...)
	}
	if !joins && toNext {
		return j.flush()
	}
	return nil
}

func (j *joiner) flush() error {
	record := j.pending
	j.pending, record.Data = Record{}, bytes.TrimRight(record.Data, "\n")
	if len(record.Data) == 0 {
		return nil
	}
	return j.yieldUpTo(record, j.end)
}
