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

// Mapping is a setting that says which field each name is taken from. It is written as a map,
// or as a list of fields that keep their names.
type Mapping[Name any] Map[Name, event.Ref]

// Decode reads the mapping from a variable.
func (m *Mapping[Name]) Decode(text string) error {
	if parsed, err := Parse(text); err == nil && parsed.Kind == yaml.MappingNode {
		return m.UnmarshalYAML(parsed)
	} else if err != nil && strings.HasPrefix(strings.TrimSpace(text), "{") {
		return err
	}
	return decodeList(text, m)
}

// UnmarshalYAML reads the mapping from inside another setting.
func (m *Mapping[Name]) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.MappingNode {
		var names List[Block]
		_ = names.UnmarshalYAML(node) // a block takes anything
		node = &yaml.Node{Kind: yaml.SequenceNode}
		for _, name := range names {
			node.Content = append(node.Content, name.node, name.node)
		}
	}
	return (*Map[Name, event.Ref])(m).UnmarshalYAML(node)
}

// SettingType describes the type.
func (Mapping[Name]) SettingType() Type {
	return Type{Kind: KindUnion, Alternatives: []Type{TypeOf[List[event.Ref]](), TypeOf[Map[Name, event.Ref]]()}}
}
