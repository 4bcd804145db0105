package webapi

import (
	"encoding/xml"
	"errors"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/numastash/numastash/pkg/event"
)

// Place is where a placeholder stands, which decides how its value is escaped.
type Place uint8

// The places.
const (
	InPath  Place = iota
	InQuery       // or in a form
	InLine        // of a header, or of plain text
	InXML
	InCDATA
	InJSONString
	InJSON
)

func placeInURL(before string) Place {
	if strings.Contains(before, "?") {
		return InQuery
	}
	return InPath
}

func placeInHeader(string) Place {
	return InLine
}

func placeInBody(contentType string) func(before string) Place {
	contentType = strings.ToLower(contentType)
	switch {
	case strings.Contains(contentType, "json"):
		return placeInJSON
	case strings.Contains(contentType, "xml"):
		return placeInXML
	case strings.HasPrefix(contentType, "text/plain"):
		return placeInHeader
	default:
		return func(string) Place { return InQuery }
	}
}

func placeInXML(before string) Place {
	if strings.LastIndex(before, "<![CDATA[") > strings.LastIndex(before, "]]>") {
		return InCDATA
	}
	return InXML
}

func placeInJSON(before string) Place {
	if quotes := strings.Count(strings.NewReplacer(`\\`, "", `\"`, "").Replace(before), `"`); quotes%2 == 1 {
		return InJSONString
	}
	return InJSON
}

func (p Place) escape(v Value) (string, error) {
	switch p {
	case InLine:
		if !httpguts.ValidHeaderFieldValue(v.Text) {
			return "", errors.New("holds a line break or another control character")
		}
		return v.Text, nil
	case InXML:
		return escapeXML(v.Text)
	case InCDATA:
		escaped, err := escapeXML(v.Text)
		return "]]>" + escaped + "<![CDATA[", err
	case InJSONString:
		quoted := event.AppendQuoted(nil, v.Text)
		return string(quoted[1 : len(quoted)-1]), nil
	case InJSON:
		return v.JSON, nil
	}
	if strings.Trim(v.Text, ".") == "" { // which a server would take for a step up
		return strings.Repeat("%2E", len(v.Text)), nil
	}
	return strings.ReplaceAll(url.QueryEscape(v.Text), "+", "%20"), nil
}

func escapeXML(text string) (string, error) {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // a Builder does not fail
	const replacement = "\uFFFD"
	if strings.Count(escaped.String(), replacement) > strings.Count(text, replacement) {
		return "", errors.New("holds a character that XML cannot")
	}
	return escaped.String(), nil
}

// EncodeURL encodes what a URL may not hold, as a browser does. If its path held any, net/url would encode
// all of the path anew, and turn a value's %2F into a slash.
func EncodeURL(address string) string {
	path, query, hasQuery := strings.Cut(address, "?")
	scheme, path, _ := strings.Cut(path, "://")
	host, path, hasPath := strings.Cut(path, "/")
	encoded := []byte(scheme + "://" + host)
	if hasPath {
		encoded = append(encoded, '/')
	}
	for _, b := range []byte(path) {
		if b <= ' ' || b > '~' || strings.IndexByte("\"<>\\^`{|}", b) >= 0 {
			encoded = append(encoded, url.PathEscape(string([]byte{b}))...)
		} else {
			encoded = append(encoded, b)
		}
	}
	if hasQuery {
		return string(encoded) + "?" + strings.ReplaceAll(query, " ", "%20")
	}
	return string(encoded)
}
