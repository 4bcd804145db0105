package config

import (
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
	// Also where a stray comma makes it YAML, which would read a comment as part of the next key.
	keptOrComment := regexp.MustCompile(`("(?:\\.|[^"\\])*"|'[^']*'|\w:/+)|//.*|/\*(?s:.*?)\*/`)
	if bare := strings.TrimSpace(keptOrComment.ReplaceAllString(text, "$1")); strings.IndexAny(bare, "[{") == 0 {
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

// SettingType describes the type.
func (Document) SettingType() Type { return Type{Kind: KindAny, Name: "JSON or YAML"} }
