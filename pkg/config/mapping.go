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
	var names List[Block]
	if err := names.Decode(text); err != nil {
		return err
	}
	return m.fromList(names)
}

// UnmarshalYAML reads the mapping from inside another setting.
func (m *Mapping[Name]) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.MappingNode {
		return (*Map[Name, event.Ref])(m).UnmarshalYAML(node)
	}
	var names List[Block]
	if err := names.UnmarshalYAML(node); err != nil {
		return err
	}
	return m.fromList(names)
}

func (m *Mapping[Name]) fromList(names []Block) error {
	pairs := &yaml.Node{Kind: yaml.SequenceNode}
	for _, name := range names {
		pairs.Content = append(pairs.Content, name.node, name.node)
	}
	return (*Map[Name, event.Ref])(m).UnmarshalYAML(pairs)
}

// SettingType describes the type.
func (Mapping[Name]) SettingType() Type {
	return Type{Kind: KindUnion, Alternatives: []Type{TypeOf[List[event.Ref]](), TypeOf[Map[Name, event.Ref]]()}}
}
