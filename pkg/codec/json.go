package codec

import (
	"bytes"
	"errors"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/event"
)

// jsonReader reads JSON Lines, concatenated and pretty-printed values, and the elements of
// top-level arrays. What is not JSON becomes tagged text, and reading goes on after it.
type jsonReader struct {
	*window
	arena   *event.Arena
	yield   func(Record) error
	inArray bool
	midLine bool // the line was judged when it began
}

// A longer line is read value by value, so that an array of any size can be on one.
const maxJudgedLine = 1 << 20

var errUnclosedArray = errors.New("the JSON array is not closed: the input may be cut short")

func (r *jsonReader) read() error {
	for r.skipSeparators() {
		if record := r.next(); len(record.Data) > 0 {
			if err := r.yield(record); err != nil {
				return err
			}
		}
	}
	if err := r.failure(); err != nil || !r.inArray {
		return err
	}
	return errUnclosedArray
}

func (r *jsonReader) skipSeparators() bool {
	for len(r.data) > 0 || r.more() {
		switch c := r.data[0]; {
		case c == '\n':
			r.midLine = false
		case c == ']' && r.inArray:
			r.inArray = false
		case c == ',' && r.inArray, isSpace(c):
		default:
			return true
		}
		r.take(1)
	}
	return false
}

func (r *jsonReader) next() Record {
	if !r.inArray && !r.midLine {
		r.midLine = true
		if record, settled := r.judgeLine(); settled {
			return record
		}
	}
	if !r.inArray && r.data[0] == '[' {
		r.take(1)
		r.inArray = true
		return Record{}
	}
	end, balanced := r.valueEnd()
	_, err := r.parse(r.data[:end])
	switch {
	case end > r.limit && balanced:
		return r.tooLong(r.take(end))
	case err == nil:
		return jsonRecord(r.take(end))
	case balanced:
		return Record{Data: r.take(end), Failure: JSONParseFailure, Err: err}
	default:
		return r.badLine(err)
	}
}

// judgeLine settles the two common cases: a line that is one value, and one that is not
// JSON, which must stay whole even if it starts as JSON does: [12] started, or 200 OK.
func (r *jsonReader) judgeLine() (record Record, settled bool) {
	end := r.lineEnd(maxJudgedLine)
	if end < 0 || end > r.limit {
		return Record{}, false
	}
	line := trimSpace(r.data[:end])
	for rest, first := line, true; len(rest) > 0; first = false {
		r.arena.Recycle()
		_, after, err := r.arena.ParsePrefix(rest)
		if syntax, ok := errors.AsType[*event.SyntaxError](err); ok && syntax.Truncated {
			break
		}
		if err == nil && len(after) > 0 && !isSpace(after[0]) && !isOpening(rest[0]) {
			_, err = r.parse(rest) // 2026-12-31 is not three numbers
		}
		if err != nil {
			return r.badLine(err), true
		}
		if rest = trimSpace(after); first && len(rest) == 0 && line[0] != '[' {
			return jsonRecord(r.take(len(line))), true
		}
	}
	return Record{}, false
}

func (r *jsonReader) parse(data []byte) (*event.Value, error) {
	r.arena.Recycle()
	return r.arena.ParseBytes(data)
}

func (r *jsonReader) badLine(reason error) Record {
	r.midLine = false
	line := r.nextLine(Text)
	if line.Failure == "" {
		line.Failure, line.Err = JSONParseFailure, reason
	}
	return line
}

func jsonRecord(data []byte) Record {
	if bytes.IndexByte(data, '\n') >= 0 || bytes.IndexByte(data, '\r') >= 0 || !utf8.Valid(data) {
		return Record{Data: data, Form: Untidy}
	}
	return Record{Data: data, Form: JSON}
}

// valueEnd finds the end of the value that the window starts with, by its quotes and brackets
// alone. It gives up, unbalanced, where the value cannot go on, so that a line which was cut
// short does not swallow the good ones after it.
func (r *jsonReader) valueEnd() (end int, balanced bool) {
	if !isOpening(r.data[0]) {
		return r.wordEnd(), false
	}
	var depth int
	var inString, escaped, afterValue, afterNewline bool
	for ; end <= r.limit && (end < len(r.data) || r.more()); end++ {
		switch c := r.data[end]; {
		case inString && c == '\n':
			return end, false
		case inString:
			inString, escaped = escaped || c != '"', !escaped && c == '\\'
		case isSpace(c):
			afterNewline = afterNewline || c == '\n'
			continue
		case c == '}' || c == ']':
			depth, afterValue = depth-1, true
		case c == ',' || c == ':':
			afterValue = false
		case afterValue && afterNewline && (c != '"' || r.data[end-1] == '\n'):
			return end, false
		case c == '{' || c == '[':
			if depth, afterValue = depth+1, false; depth > r.arena.Limits().Depth {
				return end + 1, false
			}
		default:
			inString, afterValue = c == '"', true
		}
		if afterNewline = false; depth == 0 && !inString {
			return end + 1, true
		}
	}
	return end, false
}

func (r *jsonReader) wordEnd() int {
	end := 1
	for end <= r.limit && (end < len(r.data) || r.more()) && !isSpace(r.data[end]) && r.data[end] != ',' && r.data[end] != ']' {
		end++
	}
	return end
}

func isOpening(c byte) bool {
	return c == '{' || c == '[' || c == '"'
}

func isSpace(c byte) bool {
	return c == ' ' || c == '\t' || c == '\r' || c == '\n'
}

func trimSpace(b []byte) []byte {
	return bytes.Trim(b, " \t\r\n")
}
