package masking

import (
	"encoding/json"
	"html"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/numastash/numastash/pkg/event"
)

// escaping is how one format writes characters. Each program escapes other ones, so a text is unescaped before it is searched.
type escaping struct {
	start string
	read  escapeReader
}

// escapeReader returns the length and meaning of the escape with which a text begins, or 0.
type escapeReader func(text string) (length int, meant string)

var escapings = []escaping{
	{`\`, matching(`^\\(?:u[dD][89abAB]\w\w\\u\w{4}|u\w{4}|U\w{8}|x\w\w|.)`, unescapeBackslash)},
	{`%`, readPercent},
	{`+`, readFormEscape},
	{`&`, readEntity},
	{`""`, matching(`^""`, func(string) string { return `"` })},
}

func matching(pattern string, meaning func(escape string) string) escapeReader {
	re := regexp.MustCompile(pattern)
	return func(text string) (int, string) {
		if escape := re.FindString(text); escape != "" {
			return len(escape), meaning(escape)
		}
		return 0, ""
	}
}

var startsEscape = func() (starts [256]bool) {
	for _, e := range escapings {
		starts[e.start[0]] = true
	}
	return starts
}()

// escapingsFor spares most texts a search for each.
func escapingsFor(text string) []escaping {
	for _, b := range []byte(text) {
		if startsEscape[b] {
			return escapings
		}
	}
	return nil
}

func unescapeBackslash(escape string) string {
	meant, err := strconv.Unquote(`"` + escape + `"`)
	if err != nil && json.Unmarshal([]byte(`"`+escape+`"`), &meant) != nil {
		return escape[1:]
	}
	return meant
}

func readPercent(text string) (int, string) {
	escape := text[:min(len(text), len("%20"))]
	if meant, err := url.PathUnescape(escape); err == nil && escape[0] == '%' {
		return len(escape), meant
	}
	return 0, ""
}

func readFormEscape(text string) (int, string) {
	if text[0] == '+' {
		return 1, " "
	}
	return readPercent(text)
}

var readNamedEntity = matching(`^&#?\w{1,8};`, html.UnescapeString)

// readEntity spares the ampersands of a URL the pattern.
func readEntity(text string) (int, string) {
	if !strings.Contains(text[:min(len(text), len("&#12345678;"))], ";") {
		return 0, ""
	}
	return readNamedEntity(text)
}

// unescape appends to offsets, unless that is nil, the offset in text of each byte of the result, and of its end.
func (e escaping) unescape(text string, offsets *[]int) string {
	plain := make([]byte, 0, len(text))
	for at := 0; at < len(text); {
		if offsets == nil && !startsEscape[text[at]] {
			plain = append(plain, text[at])
			at++
			continue
		}
		written, meant := 1, text[at:at+1]
		if text[at] == e.start[0] || text[at] == '%' {
			if length, meaning := e.read(text[at:]); length > 0 {
				written, meant = length, meaning
			}
		}
		plain = append(plain, meant...)
		for i := 0; offsets != nil && i < len(meant); i++ {
			*offsets = append(*offsets, at)
		}
		at += written
	}
	if offsets != nil {
		*offsets = append(*offsets, len(text))
	}
	return event.View(plain)
}
