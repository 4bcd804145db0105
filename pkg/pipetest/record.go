package pipetest

import (
	"bytes"
	"cmp"
	"os"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/durable"
	"github.com/numastash/numastash/pkg/event"
)

// record writes what came to a place into the test's YAML.
func (t *test) record(place string, came []event.Message) {
	list := &yaml.Node{Kind: yaml.SequenceNode}
	for _, m := range came {
		entry := &yaml.Node{Kind: yaml.MappingNode}
		if payload, err := event.NewArena(event.DefaultLimits).ParseBytes(m.Payload); err == nil {
			entry.Content = []*yaml.Node{textNode("event"), valueNode(payload)}
		} else {
			entry.Content = []*yaml.Node{textNode("text"), textNode(event.ValidText(string(m.Payload)))}
		}
		if entry.Content = append(entry.Content, textNode("tags"), textsNode(m.Tags)); len(m.Keys) > 0 {
			entry.Content = append(entry.Content, textNode("keys"), textsNode(m.Keys))
		}
		list.Content = append(list.Content, entry)
	}
	old := valueOf(valueOf(t.node, "out"), place)
	*old, old.Anchor = *list, old.Anchor
}

// valueOf returns a mapping's own value for a key, which it adds if need be. An alias becomes a mapping that merges it.
func valueOf(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; i < len(mapping.Content); i += 2 {
		if value := mapping.Content[i+1]; mapping.Content[i].Value == key {
			if value.Kind == yaml.AliasNode {
				*value = yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{{Kind: yaml.ScalarNode, Value: "<<"}, new(*value)}}
			}
			return value
		}
	}
	value := &yaml.Node{Kind: yaml.MappingNode}
	mapping.Content = append(mapping.Content, textNode(key), value)
	return value
}

func textNode(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}

func textsNode(texts []string) *yaml.Node {
	list := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	for _, text := range texts {
		list.Content = append(list.Content, textNode(text))
	}
	return list
}

func valueNode(v *event.Value) *yaml.Node {
	n := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	switch v.Kind() {
	case event.String:
		return textNode(event.ValidText(v.Text()))
	case event.Array:
		for _, element := range v.Elements() {
			n.Content = append(n.Content, valueNode(element))
		}
	case event.Object:
		n.Kind = yaml.MappingNode
		for key, value := range v.Fields() {
			n.Content = append(n.Content, textNode(event.ValidText(key)), valueNode(value))
		}
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: v.Text()}
	}
	return n
}

func (f *File) save() error {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	info, err := os.Stat(f.Path)
	if err := cmp.Or(err, encoder.Encode(f.document), encoder.Close()); err != nil {
		return err
	}
	return durable.WriteFile(f.Path, text.Bytes(), info.Mode().Perm())
}
