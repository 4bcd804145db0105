// Package xmldoc reads XML that nobody vouches for: it loads nothing from elsewhere, and bounds
// nesting and the expansion of entities.
package xmldoc

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/numastash/numastash/pkg/event"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var declaredCharset = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([^"']+)`)
})

// Decode gives UTF-8. A byte order mark goes before the named charset, and that before XML's own declaration.
func Decode(data []byte, name string) ([]byte, error) {
	if name == "" {
		// A declaration that reads as ASCII is not in UTF-16, though .NET's often say so.
		if declared := declaredCharset().FindSubmatch(data); declared != nil && !strings.HasPrefix(strings.ToLower(string(declared[1])), "utf-16") {
			name = string(declared[1])
		}
	}
	from := encoding.Nop
	if named, canonical := charset.Lookup(name); (named == nil || canonical == "replacement") && name != "" {
		return nil, fmt.Errorf("the charset %.40q is unknown", name)
	} else if named != nil && canonical != "utf-8" {
		from = named
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(from.NewDecoder()), data)
	return bytes.TrimSpace(text), err
}

// Payload decodes an event's payload.
func Payload(e *event.Event) ([]byte, error) {
	if e.IsObject() {
		return nil, errors.New("the payload is a JSON object, not XML: give its source the codec raw")
	}
	return Decode(e.Bytes(), "")
}
