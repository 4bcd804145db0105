package config

import (
	"encoding/json"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/event"
)

// Document is a setting that is any JSON value, with its keys in order and its numbers' digits.
// It is written as JSON, which may have // and /* */ comments, or as YAML.
type Document struct {
	value *event.Value
}

// Value returns the document, or nil if it is not set.
func (d Document) Value() *event.Value {
	return d.value
}

// Decode reads the document from a variable.
func (d *Document) Decode(text string) error {
	text = strings.TrimPrefix(text, bom)
	stringOrComment := regexp.MustCompile(`("(?:\\.|[^"\\])*")|//.*|/\*(?s:.*?)\*/`)
	if bare := stringOrComment.ReplaceAllString(text, "$1 "); json.Valid([]byte(bare)) {
		text = bare
	}
	node, err := Parse(text)
	if err != nil {
		return err
	}
	return d.UnmarshalYAML(node)
}

// UnmarshalYAML reads the document from inside another setting.
func (d *Document) UnmarshalYAML(node *yaml.Node) error {
	text, err := Block{node}.JSON()
	if err == nil {
		d.value, err = event.NewArena(event.DefaultLimits).Parse(text)
	}
	return err
}

// Syntax names the type in the reference pages.
func (Document) Syntax() string {
	return "JSON or YAML"
}
