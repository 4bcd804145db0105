package detect

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/lang/grok"
)

// SuggestPattern returns a grok pattern for some lines: that of a known format if most lines have one,
// and otherwise one that is put together from left to right, and matches them all.
func SuggestPattern(lines []string) string {
	if parser, _ := FindParser(lines); parser.Filter == "grok" {
		return parser.Pattern
	}
	c := composer{rests: slices.Clone(lines), uses: map[string]int{}}
	for _, p := range parts {
		c.compiled = append(c.compiled, compile(`\A%{`+p.pattern+`}(?![\w-]|[.:/@]\w)`))
	}
	return c.compose()
}

// part is a built-in pattern for one value, with the name and the type of its field.
type part struct {
	pattern, field, conversion string
}

// parts go from the particular to the general.
var parts = []part{
	{"TIMESTAMP_ISO8601", "timestamp", ""}, {"HTTPDATE", "timestamp", ""}, {"SYSLOGTIMESTAMP", "timestamp", ""},
	{"DATESTAMP", "timestamp", ""}, {"UUID", "id", ""}, {"MAC", "mac", ""}, {"TIME", "time", ""}, {"HOSTPORT", "address", ""}, {"IP", "ip", ""},
	{"URI", "url", ""}, {"EMAILADDRESS", "email", ""}, {"LOGLEVEL", "level", ""}, {"QUOTEDSTRING", "text", ""},
	{"URIPATHPARAM", "path", ""}, {"INT", "number", ":int"}, {"NUMBER", "number", ":float"}, {"WORD", "word", ""}, {"USERNAME", "name", ""},
}

// A longer pattern is no help, and each part costs a search in every line.
const maxCaptures = 24

// composer reads all lines side by side.
type composer struct {
	compiled []*grok.Pattern // as parts
	rests    []string
	pattern  strings.Builder
	captures int
	uses     map[string]int // of each field's name
	key      string         // that stands before the next value, as in user=
}

var (
	leadingKey  = regexp.MustCompile(`^([A-Za-z]\w*)=`)
	leadingWord = regexp.MustCompile(`^[A-Za-z]+\b`)
)

func (c *composer) compose() string {
	for slices.ContainsFunc(c.rests, func(text string) bool { return text != "" }) {
		if c.captures == maxCaptures || !c.takeKey() && !c.takeSpaces() && !c.takeValue() && !c.takePunctuation() {
			c.capture(part{pattern: "GREEDYDATA", field: "rest"})
			break
		}
	}
	return "^" + c.pattern.String()
}

// takeLiteral takes a text with which all lines go on.
func (c *composer) takeLiteral(text string) bool {
	if text == "" || slices.ContainsFunc(c.rests, func(rest string) bool { return !strings.HasPrefix(rest, text) }) {
		return false
	}
	for i := range c.rests {
		c.rests[i] = c.rests[i][len(text):]
	}
	c.pattern.WriteString(regexp.QuoteMeta(text))
	return true
}

func (c *composer) takeKey() bool {
	groups := leadingKey.FindStringSubmatch(c.rests[0])
	if groups == nil || !c.takeLiteral(groups[0]) {
		return false
	}
	c.key = groups[1]
	return true
}

func (c *composer) takeSpaces() bool {
	if !c.takeLiteral(" ") {
		return false
	}
	if slices.ContainsFunc(c.rests, func(rest string) bool { return strings.HasPrefix(rest, " ") }) {
		for i := range c.rests {
			c.rests[i] = strings.TrimLeft(c.rests[i], " ")
		}
		c.pattern.WriteString("+")
	}
	return true
}

func (c *composer) takePunctuation() bool {
	first, size := utf8.DecodeRuneInString(c.rests[0])
	return !unicode.IsLetter(first) && !unicode.IsDigit(first) && c.takeLiteral(c.rests[0][:size])
}

// takeValue takes the first part with which all lines go on. A word that several lines all have is no value.
func (c *composer) takeValue() bool {
	for i, p := range parts {
		rests := after(c.compiled[i], c.rests)
		if rests == nil {
			continue
		}
		word := leadingWord.FindString(c.rests[0])
		isConstant := !slices.ContainsFunc(c.rests, func(rest string) bool { return leadingWord.FindString(rest) != word })
		if p.pattern == "WORD" && c.key == "" && len(c.rests) > 1 && isConstant && c.takeLiteral(word) {
			return true
		}
		c.rests = rests
		c.capture(p)
		return true
	}
	return false
}

// after returns what follows a pattern in each text, or nil unless all start with it.
func after(pattern *grok.Pattern, texts []string) (rests []string) {
	for _, text := range texts {
		location, _ := pattern.Locate(text, time.Second) // one that is too slow does not fit
		if location == nil || location.End == 0 {
			return nil
		}
		rests = append(rests, text[location.End:])
	}
	return rests
}

func (c *composer) capture(p part) {
	if c.key != "" {
		p.field, c.key = c.key, ""
	}
	c.captures++
	c.uses[p.field]++
	if count := c.uses[p.field]; count > 1 {
		p.field += strconv.Itoa(count)
	}
	c.pattern.WriteString("%{" + p.pattern + ":" + p.field + p.conversion + "}")
}
