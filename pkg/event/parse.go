package event

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// SyntaxError says where a text stops being JSON.
type SyntaxError struct {
	Offset    int
	Truncated bool // the text ended while it could still have become JSON
	want      string
}

func (e *SyntaxError) Error() string {
	if e.Truncated {
		return fmt.Sprintf("not JSON: it ends after %d bytes, where %s should follow", e.Offset, e.want)
	}
	return fmt.Sprintf("not JSON: expected %s at byte %d", e.want, e.Offset+1)
}

// ErrTooDeep is wrapped by the error for nesting past [Limits].Depth.
var ErrTooDeep = errors.New("nested too deeply")

// TooDeep returns the error for a value that is nested past the limit.
func (l Limits) TooDeep() error {
	return fmt.Errorf("%w: the limit is %d levels (NUMASTASH_MAX_DEPTH)", ErrTooDeep, l.Depth)
}

// ErrTooManyValues is wrapped by the error for more values than [Limits].Values.
var ErrTooManyValues = errors.New("too many values")

// TooManyValues returns the error for a text that holds more values than the limit.
func (l Limits) TooManyValues() error {
	return fmt.Errorf("%w: the limit is %d (NUMASTASH_MAX_VALUES)", ErrTooManyValues, l.Values)
}

// Exceeded reports whether so many values are past the limit.
func (l Limits) Exceeded(values int) bool {
	return values > l.Values && l.Values > 0
}

// IsOverLimit reports whether a text was refused for its nesting or its number of values. It may well be JSON.
func IsOverLimit(err error) bool {
	return errors.Is(err, ErrTooDeep) || errors.Is(err, ErrTooManyValues)
}

// Parse reads one JSON value, strictly, except that strings may hold bytes that are not UTF-8.
// Of two fields with one key, the last value stands.
func (a *Arena) Parse(text string) (*Value, error) {
	p := a.newParser(text)
	v, at := p.value(0, 0)
	if _, at = nextByte(text, at); v != nil && at < len(text) {
		v, _ = p.expected(at, "the end")
	}
	return v, p.err
}

// ParseBytes is [Arena.Parse] for bytes that will never change.
func (a *Arena) ParseBytes(data []byte) (*Value, error) {
	return a.Parse(View(data))
}

// ParsePrefix reads the JSON value that data starts with, and returns the bytes after it.
func (a *Arena) ParsePrefix(data []byte) (v *Value, rest []byte, err error) {
	p := a.newParser(View(data))
	v, at := p.value(0, 0)
	return v, data[at:], p.err
}

// parser's methods read at an offset, and return the one after what they have read. They return nil after setting err.
type parser struct {
	arena *Arena
	text  string
	err   error
	room  int // for elements and fields
}

func (a *Arena) newParser(text string) parser {
	return parser{arena: a, text: text, room: cmp.Or(a.limits.Values, math.MaxInt)}
}

func (p *parser) tooMany(at int) (*Value, int) {
	p.err = p.arena.limits.TooManyValues()
	return nil, at
}

func (p *parser) expected(at int, want string) (*Value, int) {
	p.err = &SyntaxError{Offset: at, Truncated: at >= len(p.text), want: want}
	return nil, at
}

// nextByte returns the first byte from at on that is no space, and its offset. At the end it is 0.
func nextByte(text string, at int) (byte, int) {
	for ; uint(at) < uint(len(text)); at++ {
		if c := text[at]; c > ' ' || c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return c, at
		}
	}
	return 0, at
}

func (p *parser) value(at, depth int) (*Value, int) {
	switch c, at := nextByte(p.text, at); c {
	case '"':
		if end := skipPlain(p.text, at+1); end < len(p.text) && p.text[end] == '"' {
			return p.arena.newScalar(String, p.text[at+1:end], p.text[at:end+1]), end + 1
		}
		return p.string(at + 1)
	case '{', '[':
		if depth >= p.arena.limits.Depth {
			p.err = p.arena.limits.TooDeep()
			return nil, at
		}
		if c == '{' {
			return p.object(at+1, depth+1)
		}
		return p.array(at+1, depth+1)
	case 't':
		return p.word(at, trueValue)
	case 'f':
		return p.word(at, falseValue)
	case 'n':
		return p.word(at, nullValue)
	default:
		end, ok := scanNumber(p.text, at)
		if ok {
			return p.arena.newNumber(p.text[at:end]), end
		}
		if end == at {
			return p.expected(at, "a value")
		}
		return p.expected(end, "a digit")
	}
}

func (p *parser) object(start, depth int) (*Value, int) {
	object, text, size := p.arena.newContainer(Object), p.text, 0
	c, at := nextByte(text, start)
	for ; c != '}'; c, at = nextByte(text, at) {
		if len(object.members) > 0 {
			if c != ',' {
				return p.expected(at, "',' or '}'")
			}
			c, at = nextByte(text, at+1)
		}
		if c != '"' {
			return p.expected(at, "a key in double quotes")
		}
		var key label
		var v *Value
		if end := skipPlain(text, at+1); end < len(text) && text[end] == '"' {
			key, at, size = labelIn(text, at, end), end+1, size+end-at+len(`":`)
		} else if v, at = p.string(at + 1); v != nil {
			key = newLabel(v.text)
		} else {
			return nil, at
		}
		if c, at = nextByte(text, at); c != ':' {
			return p.expected(at, "':'")
		}
		if v, at = p.value(at+1, depth); v == nil {
			return nil, at
		}
		if p.room--; p.room < 0 {
			return p.tooMany(at)
		}
		if bit := key.bit(); object.keyBits&bit == 0 && object.scans == 0 {
			object.keyBits |= bit
			object.members = append(object.members, member{key, v})
		} else {
			object.put(key, v)
		}
		size += v.scalarSize()
	}
	object.touched = false
	return p.closed(object, size, start, at)
}

func (p *parser) array(start, depth int) (*Value, int) {
	array, size := p.arena.newContainer(Array), 0
	c, at := nextByte(p.text, start)
	for ; c != ']'; c, at = nextByte(p.text, at) {
		if len(array.members) > 0 {
			if c != ',' {
				return p.expected(at, "',' or ']'")
			}
			at++
		}
		var v *Value
		if v, at = p.value(at, depth); v == nil {
			return nil, at
		}
		if p.room--; p.room < 0 {
			return p.tooMany(at)
		}
		array.members = append(array.members, member{value: v})
		size += v.scalarSize()
	}
	return p.closed(array, size, start, at)
}

// scalarSize is the length of a scalar's literal, and 0 for any other value.
func (v *Value) scalarSize() int {
	if v.kind >= Array {
		return 0
	}
	return len(v.literal)
}

// closed gives an array or object its text as a literal, if that holds only its commas and so many bytes of plain
// keys and scalars. Then it has no spaces and no key twice, and is just what the encoder would write.
func (p *parser) closed(v *Value, size, start, end int) (*Value, int) {
	if size+len(v.members)-1 == end-start {
		v.literal = p.text[start-1 : end+1]
	}
	return v, end + 1
}

func (p *parser) word(at int, v *Value) (*Value, int) {
	switch rest := p.text[at:]; {
	case strings.HasPrefix(rest, v.text):
		return v, at + len(v.text)
	case strings.HasPrefix(v.text, rest):
		return p.expected(len(p.text), "the rest of "+v.text)
	default:
		return p.expected(at, "a value")
	}
}

func scanNumber(s string, i int) (end int, ok bool) {
	if i < len(s) && s[i] == '-' {
		i++
	}
	if i < len(s) && s[i] == '0' {
		i, ok = i+1, true
	} else {
		i, ok = scanDigits(s, i)
	}
	if ok && i < len(s) && s[i] == '.' {
		i, ok = scanDigits(s, i+1)
	}
	if ok && i < len(s) && (s[i] == 'e' || s[i] == 'E') {
		i++
		if i < len(s) && (s[i] == '+' || s[i] == '-') {
			i++
		}
		i, ok = scanDigits(s, i)
	}
	return i, ok
}

func scanDigits(s string, start int) (end int, ok bool) {
	end = start
	for end < len(s) && s[end]-'0' <= 9 {
		end++
	}
	return end, end > start
}

// string reads from after an opening quote. It is for one with escapes, or with bytes beyond ASCII.
func (p *parser) string(start int) (*Value, int) {
	escaped, ascii := false, true
	for at := skipPlain(p.text, start); at < len(p.text); at = skipPlain(p.text, at) {
		switch c := p.text[at]; {
		case c == '"':
			text := p.text[start:at]
			v := p.arena.NewString(text)
			if ascii || utf8.ValidString(text) {
				v.literal = p.text[start-1 : at+1]
			}
			if escaped {
				v.text = p.arena.Build(func(dst []byte) []byte { return appendUnescaped(dst, text) })
			}
			return v, at + 1
		case c == '\\':
			var ok bool
			if at, ok = scanEscape(p.text, at+1); !ok {
				return p.expected(at, "a valid escape")
			}
			escaped = true
		case c < ' ':
			return p.expected(at, "an escape in place of a control character")
		default:
			ascii = false
			at++
		}
	}
	return p.expected(len(p.text), "a closing quote")
}

const (
	escapeLetters = `"\/bfnrt`
	escapedBytes  = "\"\\/\b\f\n\r\t"
)

// scanEscape reads from after a backslash.
func scanEscape(text string, at int) (end int, ok bool) {
	if at < len(text) && (text[at] == '"' || strings.IndexByte(escapeLetters, text[at]) >= 0) {
		return at + 1, true
	}
	if _, ok := unicodeEscape(text[at-1:]); ok {
		return at + len("u0000"), true
	}
	if digits, ok := strings.CutPrefix(text[at:], "u"); ok && len(digits) < 4 && strings.Trim(digits, lowerHex+"ABCDEF") == "" {
		return len(text), false
	}
	return at, false
}

func unicodeEscape(s string) (rune, bool) {
	if len(s) < len(`\u0000`) || s[:2] != `\u` {
		return 0, false
	}
	code, err := strconv.ParseUint(s[2:6], 16, 16)
	return rune(code), err == nil
}

// appendUnescaped decodes the inside of a string whose escapes are known to be valid.
func appendUnescaped(dst []byte, s string) []byte {
	for {
		i := strings.IndexByte(s, '\\')
		if i < 0 {
			return append(dst, s...)
		}
		dst, s = append(dst, s[:i]...), s[i:]
		if s[1] == '"' {
			dst, s = append(dst, '"'), s[2:]
			continue
		}
		r, ok := unicodeEscape(s)
		if !ok {
			dst, s = append(dst, escapedBytes[strings.IndexByte(escapeLetters, s[1])]), s[2:]
			continue
		}
		s = s[6:]
		if low, ok := unicodeEscape(s); ok {
			if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
				r, s = pair, s[6:]
			}
		}
		dst = utf8.AppendRune(dst, r)
	}
}
