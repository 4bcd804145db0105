package api

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

var (
	placeholder = regexp.MustCompile(`[%#$]\{[^{}"]*\}`)
	valueNames  = []string{"from", "to", "page", "offset", "cursor"}
)

// values are what the placeholders %{name} stand for in one request.
type values map[string]string

// escaper writes a value for its place, which the template's text before it may decide.
type escaper func(value, before string) string

// template is a text with %{name} for a request's values, ${NAME} for secrets and #{name} for variables.
type template struct {
	text      string
	escape    escaper
	constants map[string]string // by placeholder
}

// newTemplate notes in uses the values that the text asks for.
func newTemplate(text string, escape escaper, setup *node.Setup, uses map[string]bool) (template, error) {
	t := template{text, escape, map[string]string{}}
	var errs []error
	for _, match := range placeholder.FindAllString(text, -1) {
		var err error
		switch name := match[2 : len(match)-1]; {
		case match[0] == '$':
			t.constants[match], err = setup.Secret(name)
		case match[0] == '#':
			if t.constants[match] = setup.Variables().Get(event.VariablePrefix + name); t.constants[match] == "" {
				err = fmt.Errorf("%s needs VAR_%s, and %w", match, name, config.ErrUnset)
			}
		case slices.Contains(valueNames, name):
			uses[name] = true
		default:
			err = fmt.Errorf("%s is unknown; there are %s", match, strings.Join(valueNames, ", "))
		}
		errs = append(errs, err)
	}
	return t, errors.Join(errs...)
}

func (t template) fill(v values) string {
	var filled strings.Builder
	copied := 0
	for _, at := range placeholder.FindAllStringIndex(t.text, -1) {
		match := t.text[at[0]:at[1]]
		value, isConstant := t.constants[match]
		if !isConstant {
			value = v[match[2:len(match)-1]]
		}
		filled.WriteString(t.text[copied:at[0]] + t.escape(value, t.text[:at[0]]))
		copied = at[1]
	}
	return filled.String() + t.text[copied:]
}

// inHeader needs no escapes, because net/http refuses to send a line break.
func inHeader(value, _ string) string {
	return value
}

// inURL serves for a path, a query and a form.
func inURL(value, _ string) string {
	if strings.Trim(value, ".") == "" { // which a server would take for a step up
		return strings.Repeat("%2E", len(value))
	}
	return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
}

func inXML(value, before string) string {
	if strings.LastIndex(before, "<![CDATA[") > strings.LastIndex(before, "]]>") {
		return "]]>" + inXML(value, "") + "<![CDATA["
	}
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(value)) // a Builder does not fail
	return escaped.String()
}

var jsonEscape = regexp.MustCompile(`\\.`)

// inJSON writes part of a string between quotes, and else one whole value.
func inJSON(value, before string) string {
	quoted := string(event.AppendQuoted(nil, value))
	switch {
	case strings.Count(jsonEscape.ReplaceAllString(before, ""), `"`)%2 == 1:
		return quoted[1 : len(quoted)-1]
	case value == "":
		return "null"
	case strings.Trim(value, "0123456789+-.eE") == "" && json.Valid([]byte(value)):
		return value
	default:
		return quoted
	}
}
