package masking

import (
	"encoding/json"
	"html"
	"net/url"
	"regexp"
	"strconv"

	"github.com/numastash/numastash/pkg/event"
)

// escaping is how one format writes characters. Each program escapes other ones, so a text is unescaped before it is searched.
type escaping struct {
	start   string
	escape  *regexp.Regexp
	meaning func(escape string) string
}

var escapings = []escaping{
	{`\`, regexp.MustCompile(`^\\(?:u[dD][89abAB]\w\w\\u\w{4}|u\w{4}|U\w{8}|x\w\w|.)`), unescapeBackslash},
	{`%`, regexp.MustCompile(`^%[[:xdigit:]]{2}`), unescapePercent},
	{`+`, regexp.MustCompile(`^(?:%[[:xdigit:]]{2}|\+)`), unescapePercent},
	{`&`, regexp.MustCompile(`^&#?\w{1,8};`), html.UnescapeString},
	{`""`, regexp.MustCompile(`^""`), func(string) string { return `"` }},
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

func unescapePercent(escape string) string {
	meant, _ := url.QueryUnescape(escape) // the patterns allow nothing that it refuses
	return meant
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
		written, meant := text[at:at+1], text[at:at+1]
		if text[at] == e.start[0] || text[at] == '%' {
			if escape := e.escape.FindString(text[at:]); escape != "" {
				written, meant = escape, e.meaning(escape)
			}
		}
		plain = append(plain, meant...)
		for i := 0; offsets != nil && i < len(meant); i++ {
			*offsets = append(*offsets, at)
		}
		at += len(written)
	}
	if offsets != nil {
		*offsets = append(*offsets, len(text))
	}
	return event.View(plain)
}
