package opensearch

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// body is the JSON of a search, in pieces that each know how an event's text stays text where they stand.
type body []piece

type piece func(dst []byte, e *event.Event) ([]byte, error)

func (b body) render(e *event.Event) (text []byte, err error) {
	for _, write := range b {
		if text, err = write(text, e); err != nil {
			return nil, err
		}
	}
	return text, nil
}

func queryBody(query string, size int) (body, error) {
	return parseBody(fmt.Sprintf(`{"size":%d,"query":{"query_string":{"query":%s}}}`, size, event.AppendQuoted(nil, query)))
}

func readBody(path string) (body, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the file %s is %w", path, node.ErrNotHere)
	} else if err != nil {
		return nil, err
	}
	return parseBody(strings.TrimPrefix(string(text), "\uFEFF"))
}

const placeholder = `[%#]\{[^}]+\}`

func parseBody(text string) (b body, err error) {
	var (
		keys    []string // of the objects and arrays that are open; "" for an array
		last    string   // the last string
		outline strings.Builder
	)
	for _, token := range regexp.MustCompile(`"(?:[^"\\]|\\.)*"|`+placeholder+`|(?s:.)`).FindAllString(text, -1) {
		next := constant(token)
		switch {
		case token == "{" || token == "[":
			keys = append(keys, "")
		case (token == "}" || token == "]") && len(keys) > 0:
			keys = keys[:len(keys)-1]
		case token == ":" && len(keys) > 0:
			keys[len(keys)-1] = last
		case token[0] == '"' && json.Unmarshal([]byte(token), &last) == nil:
			next, err = stringPiece(last, keys)
		case len(token) > 1 && (token[0] == '%' || token[0] == '#'):
			next, err = valuePiece(token, keys)
			token = "0"
		}
		if err != nil {
			return nil, err
		}
		b = append(b, next)
		outline.WriteString(token)
	}
	parsed, err := event.NewArena(event.DefaultLimits).Parse(outline.String())
	if err == nil && parsed.Kind() != event.Object {
		err = errors.New("must be a JSON object")
	}
	return b, err
}

func constant(text string) piece {
	return func(dst []byte, _ *event.Event) ([]byte, error) { return append(dst, text...), nil }
}

// language is what the server reads a string as.
type language int

const (
	plainText language = iota
	queryString
	pattern
	program
)

func languageAt(keys []string) language {
	isIn := func(depth int, names ...string) bool {
		return len(keys) >= depth && slices.Contains(names, keys[len(keys)-depth])
	}
	switch {
	case isIn(2, "query_string", "simple_query_string") && isIn(1, "query"):
		return queryString
	case isIn(2, "wildcard", "regexp"), isIn(3, "wildcard", "regexp") && isIn(1, "value", "wildcard"):
		return pattern
	case isIn(1, "script"), isIn(2, "script") && isIn(1, "source", "inline"), isIn(2, "wrapper") && isIn(1, "query"):
		return program
	default:
		return plainText
	}
}

func stringPiece(text string, keys []string) (piece, error) {
	template, err := event.ParseTemplate(text)
	if err != nil || template.IsConstant() {
		return constant(string(event.AppendQuoted(nil, text))), err
	}
	var escape func(string) string
	switch languageAt(keys) {
	case queryString:
		template, err = event.ParseTemplate(quoteTerms(text))
		escape = escapeSymbols
	case pattern:
		escape = escapeSymbols
	case program:
		err = fmt.Errorf("%.60q would let an event write code; give a script the value in its params", text)
	}
	return func(dst []byte, e *event.Event) ([]byte, error) {
		filled, err := template.Resolve(e, escape)
		return event.AppendQuoted(dst, filled), err
	}, err
}

// valuePiece is for a placeholder outside quotes.
func valuePiece(text string, keys []string) (piece, error) {
	if languageAt(keys) != plainText {
		return stringPiece(text, keys)
	}
	template, err := event.ParseTemplate(text)
	isInArray := len(keys) > 0 && keys[len(keys)-1] == ""
	return func(dst []byte, e *event.Event) ([]byte, error) {
		v, err := template.Value(e)
		if err != nil {
			return nil, err
		}
		if hasObject(v) {
			return nil, fmt.Errorf("%s holds an object, which would be read as a query", text)
		}
		written := v.AppendJSON(nil)
		if isInArray && v.Kind() == event.Array {
			written = written[1 : len(written)-1]
		}
		return append(dst, written...), nil
	}, err
}

func hasObject(v *event.Value) bool {
	for _, element := range v.Elements() {
		if hasObject(element) {
			return true
		}
	}
	return v.Kind() == event.Object
}

// quoteTerms puts each term with a placeholder into quotes, where neither OR nor a leading > means anything.
// A term with an operator of its own, such as %{name}*, is left as it is, and so is a field's name.
func quoteTerms(query string) string {
	placeholders := regexp.MustCompile(placeholder)
	tokens := regexp.MustCompile(`"(?:[^"\\]|\\.)*"|/(?:[^/\\]|\\.)*/|[-+!]|(?:` + placeholder + `|\\.|[^\s()\[\]{}:"^|])+:?`)
	return tokens.ReplaceAllStringFunc(query, func(token string) string {
		own := placeholders.ReplaceAllString(token, "")
		if own == token || strings.ContainsAny(own, `"*?~<>:`) || token[0] == '/' {
			return token
		}
		return `"` + token + `"`
	})
}

// escapeSymbols suits query strings, wildcards and regular expressions alike.
func escapeSymbols(text string) string {
	var escaped strings.Builder
	for _, r := range event.ValidText(text) {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}
