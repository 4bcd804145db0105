package syslog

import (
	"cmp"
	"errors"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/event"
)

// nextFrame reads both framings of RFC 6587, and tells them apart for each message.
// Python's senders end a line with a NUL.
func nextFrame(w *codec.Window) codec.Record {
	length, isCounted := takeCount(w)
	if !isCounted {
		w.Ends = "\n\x00"
		return w.NextLine(codec.Text)
	}
	if length > w.Limit {
		tooLong := w.TooLong(w.Data[:min(length, len(w.Data))])
		w.SkipTo(w.Offset + length)
		return tooLong
	}
	for len(w.Data) < length {
		if !w.More() {
			reason := cmp.Or(w.Failure(), errors.New("the connection ended within a message"))
			return codec.Record{Data: w.Take(len(w.Data)), Failure: event.SourceFailure, Err: reason}
		}
	}
	return codec.Record{Data: w.Take(length)}
}

// takeCount takes the length before a message. The priority must follow it, or it is a line that starts with a number.
func takeCount(w *codec.Window) (length int, isCounted bool) {
	const maxDigits = 9
	digits := 0
	for ; digits < maxDigits && w.Has(digits) && w.Data[digits]-'0' <= 9; digits++ {
		length = 10*length + int(w.Data[digits]-'0')
	}
	if length == 0 || !w.Has(digits) || w.Data[digits] != ' ' || !w.Has(digits+1) || w.Data[digits+1] != '<' {
		return 0, false
	}
	w.Take(digits + 1)
	return length, true
}
