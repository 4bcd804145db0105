package pipetest

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	y "github.com/numastash/numastash/pkg/internal/sys/yamltree"
)

// record writes what came to a place into the test's YAML.
func (t *test) record(place string, came []arrival, withWrites bool) {
	list := &yaml.Node{Kind: yaml.SequenceNode}
	for _, a := range came {
		m, entry := a.shown, &yaml.Node{Kind: yaml.MappingNode}
		if payload, err := event.NewArena(event.DefaultLimits).ParseBytes(m.Payload); err == nil {
			entry.Content = []*yaml.Node{textNode("event"), valueNode(payload)}
		} else {
			entry.Content = []*yaml.Node{textNode("text"), textNode(event.ValidText(string(m.Payload)))}
		}
		entry.Content = append(entry.Content, textNode("tags"), textsNode(m.Tags))
		if len(m.Keys) > 0 {
			entry.Content = append(entry.Content, textNode("keys"), textsNode(m.Keys))
		}
		if a.outcome.Rejection != "" {
			entry.Content = append(entry.Content, textNode("rejected"), textNode(event.ValidText(a.outcome.Rejection)))
		}
		if withWrites && len(a.outcome.Writes) > 0 {
			entry.Content = append(entry.Content, textNode("writes"), textsByName(a.outcome.Writes))
		}
		list.Content = append(list.Content, entry)
	}
	if len(came) > 0 {
		t.reached = append(t.reached, place)
	}
	test, out := cmp.Or(t.recorded, t.node), &yaml.Node{Kind: yaml.MappingNode}
	for key, value := range config.Entries(test) {
		if key.Value == "out" {
			out = value
		}
	}
	t.recorded = with(test, "out", with(out, place, list))
}

// loosen takes the fields that differ in another recording, such as random ones, out of a recording's events, which then say has.
func loosen(recorded, other *yaml.Node) {
	if recorded == other || len(recorded.Content) != len(other.Content) { // what the user gave is the same node in both
		return
	}
	for i, child := range recorded.Content {
		isEvent := recorded.Kind == yaml.MappingNode && i%2 == 1 && recorded.Content[i-1].Value == "event" && child.Kind == yaml.MappingNode
		if !isEvent {
			loosen(child, other.Content[i])
		} else if shared := sharedFields(child, other.Content[i]); len(shared) < max(len(child.Content), len(other.Content[i].Content)) {
			recorded.Content[i-1], child.Content = textNode("has"), shared
		}
	}
}

// sharedFields returns the keys and values that two mappings both have.
func sharedFields(a, b *yaml.Node) (shared []*yaml.Node) {
	others := map[string]string{}
	for key, value := range config.Entries(b) {
		others[key.Value] = y.Encode(value)
	}
	for key, value := range config.Entries(a) {
		if others[key.Value] == y.Encode(value) {
			shared = append(shared, key, value)
		}
	}
	return shared
}

// with returns a copy of a mapping in which a key has a value. Other tests may share the mapping, through aliases.
func with(mapping *yaml.Node, key string, value *yaml.Node) *yaml.Node {
	changed := *mapping
	changed.Anchor, changed.Content = "", slices.Clone(mapping.Content)
	for i := 0; i < len(changed.Content); i += 2 {
		if changed.Content[i].Value == key {
			changed.Content[i+1] = value
			return &changed
		}
	}
	changed.Content = append(changed.Content, textNode(key), value)
	return &changed
}

func textNode(text string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	if json.Valid([]byte(text)) && !strings.ContainsAny(text, `"[{`) { // the encoder takes 1e400 for a word
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}

func textsNode(texts []string) *yaml.Node {
	list := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	for _, text := range texts {
		list.Content = append(list.Content, textNode(text))
	}
	return list
}

func textsByName(texts map[string]string) *yaml.Node {
	mapping := &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		mapping.Content = append(mapping.Content, textNode(name), textNode(texts[name]))
	}
	return mapping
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
		n = &yaml.Node{Kind: yaml.ScalarNode, Value: v.Text()}
		if n.ShortTag() == "!!str" { // as 1e400 is
			n.Tag = "!!float"
		}
	}
	return n
}
