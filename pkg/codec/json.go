package codec

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/event"
)

// jsonReader reads JSON Lines, concatenated and pretty-printed values, and the elements of
// top-level arrays. What is not JSON becomes tagged text, and reading goes on after it.
type jsonReader struct {
	*Window
	arena *event.Arena
	yield func(Record) error

	midLine    bool // something on this line has been read
	indent     int  // this line's
	inArray    bool
	needsComma bool
	unclosed   bool // an array ended without its bracket
	// Before this offset lies what a broken value was searched through. There lines and their
	// indents alone say where a value ends, so that no byte is searched again and again.
	searchedTo int
}

const (
	// A longer line is classified by its start, and read value by value, so that an array of any size can be on one.
	maxClassifiedLine   = 1 << 20
	classifiedLineStart = 64
)

var (
	errUnclosedArray = errors.New("a JSON array is not closed: the input may be cut short")
	errSeveralValues = errors.New("not JSON: only objects, and arrays of them, may share a line")
	errLooseWord     = errors.New("not JSON: an array's element needs a comma before it, and a comma or bracket after it")
)

func newJSONReader(in *Input) *jsonReader {
	in.json = &jsonReader{Window: in.Window, arena: event.NewArena(in.Limits), yield: in.Yield}
	return in.json
}

func (r *jsonReader) read() error {
	for r.skipSeparators() {
		if record := r.next(); len(record.Data) > 0 {
			if err := r.yield(record); err != nil {
				return err
			}
		}
	}
	if err := r.Failure(); err != nil || !r.inArray && !r.unclosed {
		return err
	}
	return errUnclosedArray
}

// readUnder streams the array that is the document's first field.
func (r *jsonReader) readUnder(field string) error {
	for _, token := range []string{"{", `"` + field + `"`, ":", "["} {
		if !r.skipSeparators() || !r.startsWith(token) {
			return cmp.Or(r.Failure(), fmt.Errorf(`it does not start with {"%s":[`, field))
		}
		r.Take(len(token))
	}
	// The array's end is followed by the document's, and not by records.
	for r.inArray, r.midLine = true, true; r.skipSeparators() && r.inArray; {
		if record := r.next(); len(record.Data) > 0 {
			if err := r.yield(record); err != nil {
				return err
			}
		}
	}
	isLast := r.startsWith("}")
	if isLast {
		r.Take(1)
	}
	switch more := r.skipSeparators(); {
	case r.Failure() != nil || r.inArray:
		return cmp.Or(r.Failure(), errUnclosedArray)
	case !isLast || more:
		return fmt.Errorf("it has more than the field %s", field)
	default:
		return nil
	}
}

func (r *jsonReader) startsWith(token string) bool {
	for i := range len(token) {
		if !r.Has(i) || r.Data[i] != token[i] {
			return false
		}
	}
	return true
}

func (r *jsonReader) skipSeparators() bool {
	for r.Has(0) {
		switch c := r.Data[0]; {
		case c == 0 && r.hasHoles && !r.midLine:
			r.skipHole()
			continue
		case c == '\n':
			r.midLine, r.indent = false, 0
		case isSpace(c):
			if !r.midLine {
				r.indent++
			}
		case r.inArray && (c == ',' || c == ']'):
			r.inArray, r.needsComma, r.midLine = c == ',', false, true
		default:
			return true
		}
		r.Take(1)
	}
	return false
}

// next returns a record, which has no data if there was none to make.
func (r *jsonReader) next() Record {
	startsLine := !r.midLine
	r.midLine = true
	if r.inArray && r.needsComma && startsLine && r.indent == 0 { // the array was a line that was cut short
		r.inArray, r.unclosed = false, true
	}
	if !r.inArray && startsLine {
		if record, ok := r.wholeLine(); ok {
			return record
		}
	}
	if !r.inArray && r.Data[0] == '[' {
		r.Take(1)
		r.inArray, r.needsComma = true, false
		return Record{}
	}
	return r.value()
}

// wholeLine handles the two common cases: a line that is one value, and one that is not
// JSON, which must stay whole even if it starts as JSON does: [12] started, or 200 OK.
func (r *jsonReader) wholeLine() (record Record, ok bool) {
	longest := min(r.Limit, maxClassifiedLine)
	end := r.lineEnd(longest)
	whole := end >= 0 && (end < len(r.Data) || r.Failure() == nil)
	if end < 0 {
		end = min(longest, classifiedLineStart)
	}
	line := trimSpace(r.Data[:end])
	isOne, err := r.classify(line)
	if err != nil {
		if rewritten := event.WithoutHexEscapes(event.View(line)); rewritten != nil {
			isOne = false
			_, err = r.classify(rewritten)
		}
	}
	switch {
	case err != nil:
		return failed(r.line(), err), true
	case isOne && whole && line[0] != '[':
		return jsonRecord(r.Take(len(line))), true
	default:
		return Record{}, false
	}
}

// classify returns why a line can be no JSON, and whether it is exactly one value.
func (r *jsonReader) classify(line []byte) (isOne bool, err error) {
	for rest := line; len(rest) > 0; {
		r.arena.Recycle()
		_, after, err := r.arena.ParsePrefix(rest)
		if syntax, ok := errors.AsType[*event.SyntaxError](err); ok && syntax.Truncated || errors.Is(err, event.ErrTooManyValues) {
			break
		}
		if err != nil {
			return false, err
		}
		next := trimSpace(after)
		if len(next) == 0 {
			return len(rest) == len(line), nil
		}
		if !mayShareLine(rest) || !mayShareLine(next) { // [1] 4242 and 2026-12-31 are text
			return false, errSeveralValues
		}
		rest = next
	}
	return false, nil
}

// mayShareLine reports whether a text starts with an object, or with an array that is empty or starts with one.
func mayShareLine(text []byte) bool {
	inside := trimSpace(text[1:])
	return text[0] == '{' || text[0] == '[' && (len(inside) == 0 || inside[0] == '{' || inside[0] == ']')
}

func (r *jsonReader) value() Record {
	s := newScanner(r.Data[0], r.arena.Limits().Depth)
	s.oneLine = r.Offset < r.searchedTo
	end := 0
	for s.state == open && end <= r.Limit && r.Has(end) {
		end += s.scan(r.Data[end : min(len(r.Data)-1, r.Limit)+1])
	}
	loose := r.inArray && r.needsComma
	r.needsComma = true
	if end > r.Limit && !s.spansLines {
		return r.skipValue(&s, end)
	}
	if s.isWord && s.state == open && r.Failure() == nil { // it ends with the input, and in an array may have been cut
		s.state, loose = closed, r.inArray
	}
	if s.state != closed || end > r.Limit {
		r.searchedTo = max(r.searchedTo, r.Offset+end)
		return r.brokenValue(s.closer)
	}
	data, err := r.valid(r.Data[:end])
	switch {
	case err != nil && s.isWord && !r.inArray:
		return r.brokenValue(s.closer)
	case err != nil:
		return failed(Record{Data: r.Take(end)}, err)
	case s.isWord && loose:
		return failed(Record{Data: r.Take(end)}, errLooseWord)
	default:
		r.Take(end)
		return jsonRecord(data)
	}
}

// skipValue passes over a value that is too long, without holding it.
func (r *jsonReader) skipValue(s *scanner, scanned int) Record {
	tooLong := r.TooLong(r.Take(scanned))
	for s.oneLine = true; s.state == open && r.Has(0); {
		r.Take(s.scan(r.Data))
	}
	if s.state == broken {
		r.block(s.closer)
	}
	return tooLong
}

func (r *jsonReader) brokenValue(closer byte) Record {
	block := r.block(closer)
	if block.Failure != "" {
		return block
	}
	value := trimSpace(block.Data)
	if r.inArray {
		value = bytes.TrimSuffix(value, []byte(","))
	}
	value, err := r.valid(value)
	if err != nil {
		return failed(block, err)
	}
	return jsonRecord(value)
}

// block takes the rest of a line, and the lines that by their indent belong to the value that
// starts on it, so that the inside of a broken value does not pass for values.
func (r *jsonReader) block(closer byte) Record {
	indent := r.indent
	block := r.line()
	block.Data = slices.Clip(block.Data)
	for r.continues(indent, closer) {
		line := r.line()
		if block.Failure != "" || len(line.Data) == 0 {
			continue
		}
		block.Data = append(append(block.Data, '\n'), line.Data...)
		if line.Failure != "" || len(block.Data) > r.Limit {
			block = r.TooLong(block.Data)
		}
	}
	r.needsComma = block.Failure == "" && !bytes.HasSuffix(trimSpace(block.Data), []byte(","))
	return block
}

func (r *jsonReader) continues(indent int, closer byte) bool {
	for i := 0; i <= r.Limit && r.Has(i); i++ {
		if c := r.Data[i]; c != ' ' && c != '\t' {
			return i == indent && c == closer
		}
		if i == indent {
			return true
		}
	}
	return false
}

func (r *jsonReader) line() Record {
	r.midLine, r.indent = false, 0
	return r.NextLine(Text)
}

func (r *jsonReader) check(data []byte) error {
	r.arena.Recycle()
	_, err := r.arena.ParseBytes(data)
	if errors.Is(err, event.ErrTooManyValues) && json.Valid(data) { // only a filter needs them all
		return nil
	}
	return err
}

// valid returns a value as JSON, which it may become by having its \xNN rewritten.
func (r *jsonReader) valid(data []byte) ([]byte, error) {
	err := r.check(data)
	if err == nil {
		return data, nil
	}
	if rewritten := event.WithoutHexEscapes(event.View(data)); rewritten != nil {
		return rewritten, r.check(rewritten)
	}
	return nil, err
}

func failed(text Record, reason error) Record {
	if text.Failure == "" {
		text.Failure, text.Err = JSONParseFailure, reason
	}
	return text
}

func jsonRecord(data []byte) Record {
	if bytes.IndexByte(data, '\n') >= 0 || bytes.IndexByte(data, '\r') >= 0 || !utf8.Valid(data) {
		return Record{Data: data, Form: Untidy}
	}
	return Record{Data: data, Form: JSON}
}

func trimSpace(b []byte) []byte {
	return bytes.Trim(b, " \t\r\n")
}
