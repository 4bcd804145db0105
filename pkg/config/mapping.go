package config

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/event"
)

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
