package codec

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Charset is the character set of an input. The zero Charset is UTF-8.
type Charset struct {
	encoding encoding.Encoding
}

// Windows and Java know these by names that neither list has.
var codePages = map[string]string{"cp932": "Shift_JIS", "cp949": "EUC-KR", "ms949": "EUC-KR", "cp950": "Big5", "ms950": "Big5"}

// UnmarshalText reads an IANA or WHATWG name.
func (c *Charset) UnmarshalText(text []byte) error {
	name := strings.TrimSpace(string(text))
	name = cmp.Or(codePages[strings.ToLower(name)], name)
	found, err := ianaindex.IANA.Encoding(name)
	if found == nil || err != nil {
		if found, err = htmlindex.Get(name); err != nil || found == encoding.Replacement {
			return fmt.Errorf("unknown character set %q: write a name such as UTF-8, windows-1252, EUC-KR or UTF-16LE", name)
		}
	}
	if found != unicode.UTF8 { // its decoder would replace the bytes that we keep as \xNN
		c.encoding = found
	}
	return nil
}

// IsUTF8 reports whether input needs no decoding.
func (c Charset) IsUTF8() bool {
	return c.encoding == nil
}

func (c Charset) String() string {
	return fmt.Sprint(cmp.Or(c.encoding, unicode.UTF8))
}

// Decode returns a text as UTF-8.
func (c Charset) Decode(text string) string {
	if !c.IsUTF8() {
		text, _ = c.encoding.NewDecoder().String(text) // what it cannot read becomes U+FFFD
	}
	return text
}

const utf8BOM = "\xef\xbb\xbf"

// reader returns the input as UTF-8. A byte order mark overrides the character set, and is removed.
func (c Charset) reader(input *bufio.Reader) (text io.Reader, skipped int, transcoded bool) {
	switch {
	case startsWith(input, utf8BOM):
		_, _ = input.Discard(len(utf8BOM)) // they are in the buffer
		return input, len(utf8BOM), false
	case startsWith(input, "\xff\xfe"), startsWith(input, "\xfe\xff"):
		return transform.NewReader(input, unicode.BOMOverride(transform.Nop)), 0, true
	case c.IsUTF8():
		return input, 0, false
	default:
		return transform.NewReader(input, c.encoding.NewDecoder()), 0, true
	}
}
