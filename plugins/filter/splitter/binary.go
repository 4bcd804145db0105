package splitter

import (
	"bytes"
	"errors"
	"iter"
	"slices"

	"github.com/numastash/numastash/pkg/event"
)

var errIsObject = errors.New("the payload is a JSON object: give its source the codec raw, or cut one of its fields with the filter split")

func (f *filter) splitBinary(e *event.Event) error {
	count := 0
	for piece := range f.pieces(e.Bytes()) {
		if len(piece) == 0 {
			continue
		}
		count++
		if e.IsObject() && len(trimmed(piece)) < len(trimmed(e.Bytes())) {
			return errIsObject
		}
		if err := emitBytes(e, slices.Clip(piece)); err != nil {
			return err
		}
	}
	if count == 0 {
		e.Drop()
	}
	return nil
}

func trimmed(text []byte) []byte {
	return bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\uFEFF")))
}

func (f *filter) pieces(payload []byte) iter.Seq[[]byte] {
	switch f.By {
	case "sequence":
		return bytes.SplitSeq(payload, []byte(f.Sequence.Text))
	case "bytes":
		return slices.Chunk(payload, f.Bytes)
	default:
		return groupLines(bytes.TrimPrefix(payload, []byte("\uFEFF")), f.Lines)
	}
}

// groupLines yields runs of lines, without the last one's end. Empty lines do not count.
func groupLines(text []byte, most int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		start, count := 0, 0
		for end := range len(text) + 1 {
			if end == len(text) || isBreak(text[end]) && end > start && !isBreak(text[end-1]) {
				count++
			}
			if count == most || end == len(text) {
				if !yield(bytes.Trim(text[start:end], "\r\n")) {
					return
				}
				start, count = end, 0
			}
		}
	}
}

func isBreak(c byte) bool {
	return c == '\n' || c == '\r'
}
