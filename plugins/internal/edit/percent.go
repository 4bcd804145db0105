package edit

import (
	"strconv"
	"strings"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/event"
)

// PercentDecode undoes the escapes of a URL. Bytes that are no text in the character set are spelt out.
func PercentDecode(arena *event.Arena, text string, charset codec.Charset) string {
	if !strings.Contains(text, "%") {
		return text
	}
	return event.ValidText(charset.Decode(arena.Build(func(dst []byte) []byte { return appendUnescaped(dst, text) })))
}

// appendUnescaped keeps a % that starts no escape, where url.PathUnescape would refuse the whole text.
func appendUnescaped(dst []byte, text string) []byte {
	for {
		before, after, found := strings.Cut(text, "%")
		dst = append(dst, before...)
		if !found {
			return dst
		}
		code, err := strconv.ParseUint(after[:min(len(after), 2)], 16, 8)
		if err != nil || len(after) < 2 {
			dst, text = append(dst, '%'), after
		} else {
			dst, text = append(dst, byte(code)), after[2:]
		}
	}
}
