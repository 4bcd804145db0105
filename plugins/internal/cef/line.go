// Package cef cuts up a line of ArcSight's Common Event Format, and reads its times.
package cef

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/event"
)

// HeaderNames are the parts of a header, in order.
var HeaderNames = [...]string{"version", "deviceVendor", "deviceProduct", "deviceVersion", "deviceEventClassId", "name", "severity"}

// Line is a CEF event cut into its parts, whose escapes are still in them.
type Line struct {
	// Syslog is what stands before the header.
	Syslog    string
	header    [len(HeaderNames)]string
	extension string // empty, or it starts with a key
}

const marker = "CEF:"

// Read cuts up a text.
func (l *Line) Read(text string, limits event.Limits) error {
	text = strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF"))
	if len(text) > 1 && text[0] == '"' && text[len(text)-1] == '"' { // as ArcSight's file connectors write it
		text = text[1 : len(text)-1]
	}
	at := indexOfHeader(text)
	if at < 0 {
		return errors.New("it has no CEF header, which starts like CEF:0|")
	}
	for _, lineBreak := range [...]byte{'\n', '\r'} {
		if end := strings.IndexByte(text, lineBreak); end >= 0 && indexOfHeader(text[end:]) >= 0 {
			return errors.New("a CEF header follows a line break: split the lines first")
		}
	}
	l.Syslog = strings.TrimSpace(strings.TrimSuffix(text[:at], "\uFEFF")) // RFC 5424 has that mark before the message
	rest := strings.TrimPrefix(text[at+len(marker):], " ")
	for i := range l.header {
		end := indexOfPipe(rest)
		if end < 0 {
			return fmt.Errorf("the header ends early: no | follows its %s", HeaderNames[i])
		}
		l.header[i], rest = rest[:end], rest[end+1:]
	}
	l.extension = strings.TrimSpace(rest)
	if key, _, isPair := strings.Cut(l.extension, "="); l.extension != "" && (!isPair || !isKey(key)) {
		return errors.New("what follows the header is not key=value")
	}
	if limits.Exceeded(strings.Count(l.extension, "=")) {
		return limits.TooManyValues()
	}
	return nil
}

// Header returns one part of the header, without its escapes.
func (l *Line) Header(arena *event.Arena, i int) string {
	return unescape(arena, l.header[i], headerEscapes)
}

// Extensions yields each key with its value, without its escapes.
func (l *Line) Extensions(arena *event.Arena) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		escapes := escapesOf(l.extension)
		for rest := l.extension; rest != ""; {
			var key, value string
			key, value, rest = cutPair(rest)
			if !yield(key, unescape(arena, value, escapes)) {
				return
			}
		}
	}
}

func indexOfHeader(text string) int {
	for from := 0; ; {
		at := strings.Index(text[from:], marker)
		if at < 0 {
			return -1
		}
		from += at + len(marker)
		version := strings.TrimPrefix(text[from:], " ")
		end := 0
		for end < len(version) && (IsDigit(version[end]) || end > 0 && version[end] == '.') {
			end++
		}
		if end > 0 && strings.HasPrefix(version[end:], "|") {
			return from - len(marker)
		}
	}
}

func indexOfPipe(text string) int {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '|':
			return i
		case '\\':
			i++
		}
	}
	return -1
}

// cutPair takes the first pair of an extension. Its value runs up to the next space that a key and
// an = follow, so an = that a device forgot to escape stays in the value.
func cutPair(extension string) (key, value, rest string) {
	equals := strings.IndexByte(extension, '=')
	key, value = extension[:equals], extension[equals+1:]
	for from := 0; ; from += equals + 1 {
		equals = strings.IndexByte(value[from:], '=')
		if equals < 0 {
			return key, value, ""
		}
		start := from + equals
		for start > from && value[start-1] > ' ' {
			start--
		}
		if start > from && isKey(value[start:from+equals]) {
			end := start - 1
			for end > 0 && value[end-1] <= ' ' {
				end--
			}
			return key, value[:end], value[start:]
		}
	}
}

// isKey allows what vendors add to CEF's letters and digits: x-id, ad.list[0], ad.Error_,Code.
func isKey(text string) bool {
	isDotted := false
	for i := range len(text) {
		switch c := text[i]; {
		case c|0x20-'a' < 26 || IsDigit(c) || c == '_':
		case i > 0 && (c == '.' || c == '-' || c == '[' || c == ']'):
			isDotted = isDotted || c == '.'
		case !isDotted || c < 0x80 && strings.IndexByte(",:()", c) < 0:
			return false
		}
	}
	return text != ""
}

// IsDigit reports whether a byte is one of 0 to 9.
func IsDigit(c byte) bool {
	return c-'0' <= 9
}

// The characters that a backslash escapes. Before any other it is itself.
const (
	headerEscapes    = `\|`
	extensionEscapes = `\=nr`
)

// oneLineKeys hold the names of accounts and files, in which \n is no line break.
var oneLineKeys = []string{
	"suser", "duser", "suid", "duid", "sntdom", "dntdom", "deviceNtDomain", "sproc", "dproc", "deviceProcessName",
	"fname", "filePath", "oldFileName", "oldFilePath",
}

// escapesOf leaves the backslashes of a sender that does not escape them. One that is no escape gives it away.
func escapesOf(extension string) string {
	for rest := extension; strings.IndexByte(rest, '\\') >= 0; {
		var key, value string
		key, value, rest = cutPair(rest)
		known := extensionEscapes + "|" // many escape that here too
		if slices.Contains(oneLineKeys, key) {
			known = `\=|`
		}
		for i := 0; i < len(value); i++ {
			if value[i] != '\\' {
				continue
			}
			i++
			if i == len(value) || strings.IndexByte(known, value[i]) < 0 {
				return "="
			}
		}
	}
	return extensionEscapes
}

func unescape(arena *event.Arena, text, escapes string) string {
	if strings.IndexByte(text, '\\') < 0 {
		return text
	}
	return arena.Build(func(dst []byte) []byte {
		for i := 0; i < len(text); i++ {
			c := text[i]
			if c == '\\' && i+1 < len(text) && strings.IndexByte(escapes, text[i+1]) >= 0 {
				i++
				switch text[i] {
				case 'n':
					c = '\n'
				case 'r':
					c = '\r'
				default:
					c = text[i]
				}
			}
			dst = append(dst, c)
		}
		return dst
	})
}
