package event

import (
	"errors"
	"fmt"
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

// Parse reads one JSON value, strictly, except that strings may hold bytes that are not UTF-8.
// Of two fields with one key, the last value stands.
func (a *Arena) Parse(text string) (*Value, error) {
	p := parser{arena: a, text: text}
	v := p.value(0)
	if v != nil && p.skipSpace() {
		v = p.expected("the end")
	}
	return v, p.err
}

// ParseBytes is [Arena.Parse] for bytes that will never change.
func (a *Arena) ParseBytes(data []byte) (*Value, error) {
	return a.Parse(View(data))
}

// ParsePrefix reads the JSON value that data starts with, and returns the bytes after it.
func (a *Arena) ParsePrefix(data []byte) (v *Value, rest []byte, err error) {
	p := parser{arena: a, text: View(data)}
	v = p.value(0)
	return v, data[p.at:], p.err
}

// parser's methods return nil or false after setting err.
type parser struct {
	arena *Arena
	text  string
	at    int
	err   error
}

func (p *parser) expected(want string) *Value {
	p.err = &SyntaxError{Offset: p.at, Truncated: p.at >= len(p.text), want: want}
	return nil
}

// skipSpace reports whether any text is left.
func (p *parser) skipSpace() bool {
	for ; p.at < len(p.text); p.at++ {
		if c := p.text[p.at]; c > ' ' || c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return true
		}
	}
	return false
}

func (p *parser) take(c byte) bool {
	if p.skipSpace() && p.text[p.at] == c {
		p.at++
		return true
	}
	return false
}

func (p *parser) value(depth int) *Value {
	if !p.skipSpace() {
		return p.expected("a value")
	}
	switch c := p.text[p.at]; c {
	case '"':
		p.at++
		text, literal, ok := p.string()
		if !ok {
			return nil
		}
		v := p.arena.newValue(String, text)
		v.literal = literal
		return v
	case '{', '[':
		if depth >= p.arena.limits.Depth {
			p.err = p.arena.limits.TooDeep()
			return nil
		}
		if p.at++; c == '{' {
			return p.object(depth + 1)
		}
		return p.array(depth + 1)
	case 't':
		return p.word(trueValue)
	case 'f':
		return p.word(falseValue)
	case 'n':
		return p.word(nullValue)
	default:
		return p.number()
	}
}

func (p *parser) object(depth int) *Value {
	object := p.arena.newValue(Object, "")
	for !p.take('}') {
		if len(object.members) > 0 && !p.take(',') {
			return p.expected("',' or '}'")
		}
		if !p.take('"') {
			return p.expected("a key in double quotes")
		}
		key, _, ok := p.string()
		if !ok {
			return nil
		}
		if !p.take(':') {
			return p.expected("':'")
		}
		v := p.value(depth)
		if v == nil {
			return nil
		}
		object.Put(key, v)
	}
	object.touched = false
	return object
}

func (p *parser) array(depth int) *Value {
	array := p.arena.newValue(Array, "")
	for !p.take(']') {
		if len(array.members) > 0 && !p.take(',') {
			return p.expected("',' or ']'")
		}
		v := p.value(depth)
		if v == nil {
			return nil
		}
		array.members = append(array.members, member{value: v})
	}
	return array
}

func (p *parser) word(v *Value) *Value {
	if rest := p.text[p.at:]; !strings.HasPrefix(rest, v.text) {
		if strings.HasPrefix(v.text, rest) {
			p.at = len(p.text)
			return p.expected("the rest of " + v.text)
		}
		return p.expected("a value")
	}
	p.at += len(v.text)
	return v
}

func (p *parser) number() *Value {
	start := p.at
	end, ok := scanNumber(p.text, start)
	if p.at = end; ok {
		return p.arena.newValue(Number, p.text[start:end])
	}
	if end == start {
		return p.expected("a value")
	}
	return p.expected("a digit")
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
		if i++; i < len(s) && (s[i] == '+' || s[i] == '-') {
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

// string reads from after an opening quote. The literal is empty if it is not UTF-8.
func (p *parser) string() (text, literal string, ok bool) {
	start := p.at
	escaped, ascii := false, true
	for p.at = skipPlain(p.text, p.at); p.at < len(p.text); p.at = skipPlain(p.text, p.at) {
		switch c := p.text[p.at]; {
		case c == '"':
			p.at++
			text, literal = p.text[start:p.at-1], p.text[start-1:p.at]
			if !ascii && !utf8.ValidString(text) {
				literal = ""
			}
			if escaped {
				text = p.arena.Build(func(dst []byte) []byte { return appendUnescaped(dst, text) })
			}
			return text, literal, true
		case c == '\\':
			if escaped = true; !p.escape() {
				return "", "", false
			}
		case c < ' ':
			p.expected("an escape in place of a control character")
			return "", "", false
		default:
			ascii = false
			p.at++
		}
	}
	p.expected("a closing quote")
	return "", "", false
}

const (
	escapeLetters = `"\/bfnrt`
	escapedBytes  = "\"\\/\b\f\n\r\t"
)

func (p *parser) escape() bool {
	p.at++
	if p.at < len(p.text) && strings.IndexByte(escapeLetters, p.text[p.at]) >= 0 {
		p.at++
		return true
	}
	if _, ok := unicodeEscape(p.text[p.at-1:]); ok {
		p.at += len("u0000")
		return true
	}
	if digits, ok := strings.CutPrefix(p.text[p.at:], "u"); ok && len(digits) < 4 && strings.Trim(digits, lowerHex+"ABCDEF") == "" {
		p.at = len(p.text)
	}
	p.expected("a valid escape")
	return false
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
