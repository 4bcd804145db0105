// Package yamltree builds YAML that people are to read, and that kubectl reads alike.
package yamltree

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
)

// kubectl reads YAML 1.1, in which these are booleans and numbers.
var oldScalar = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?i:y|n|yes|no|on|off|[-+]?[0-9_:.]+)$`) })

// Text is a string.
func Text(value string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
	if strings.ContainsFunc(value, unicode.IsControl) || oldScalar().MatchString(value) {
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}

// Block is a string that keeps its lines, where YAML can write it so.
func Block(value string) *yaml.Node {
	n := Text(value)
	if strings.Contains(value, "\n") && value[0] > ' ' { // the library misplaces white space at a block's start
		n.Style = yaml.LiteralStyle
	}
	return n
}

// Bare is a number or a boolean.
func Bare(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Value: value}
}

// Int is a whole number.
func Int(value int) *yaml.Node {
	return Bare(strconv.Itoa(value))
}

// List is a sequence.
func List(items ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.SequenceNode, Content: items}
}

// Texts is a list of strings, on one line.
func Texts(values ...string) *yaml.Node {
	n := List()
	for _, value := range values {
		n.Content = append(n.Content, Text(value))
	}
	return Inline(n)
}

// Entries are the keys and values of a mapping, in turn.
type Entries = []*yaml.Node

// Map is a mapping.
func Map(entries ...Entries) *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Content: slices.Concat(entries...)}
}

// Entry is a key and its value, or nothing for a nil value.
func Entry(key string, value *yaml.Node) Entries {
	if value == nil {
		return nil
	}
	return Entries{Text(key), value}
}

// Pair is an entry whose value is a string.
func Pair(key, value string) Entries {
	return Entry(key, Text(value))
}

// Under is a map of one entry.
func Under(key string, value *yaml.Node) *yaml.Node {
	return Map(Entry(key, value))
}

// Add appends to a mapping.
func Add(mapping *yaml.Node, entries ...Entries) {
	mapping.Content = append(mapping.Content, slices.Concat(entries...)...)
}

// NonEmpty returns nil for a list or mapping without content, so that [Entry] leaves it out.
func NonEmpty(n *yaml.Node) *yaml.Node {
	if len(n.Content) == 0 {
		return nil
	}
	return n
}

// Inline puts a list or mapping on one line.
func Inline(n *yaml.Node) *yaml.Node {
	if n.Kind != yaml.ScalarNode {
		n.Style = yaml.FlowStyle
	}
	return n
}

// Fitted puts on one line what is short enough for that.
func Fitted(n *yaml.Node) *yaml.Node {
	const lineWidth = 90
	if width(n) <= lineWidth {
		return Inline(n)
	}
	for _, child := range n.Content {
		Fitted(child)
	}
	return n
}

func width(n *yaml.Node) int {
	total := len(n.Value) + len(n.HeadComment) + 2
	for _, child := range n.Content {
		total += width(child)
	}
	return total
}

// Copy returns a tree that can stand alone: its aliases and merges are resolved. Of the comments, it keeps those above a node.
func Copy(n *yaml.Node) *yaml.Node {
	n = config.Resolve(n)
	made := &yaml.Node{Kind: n.Kind, Tag: n.Tag, Style: n.Style, Value: n.Value, Line: n.Line, HeadComment: n.HeadComment}
	switch {
	case n.Kind == yaml.MappingNode:
		for key, value := range config.Entries(n) {
			made.Content = append(made.Content, Copy(key), Copy(value))
		}
	case n.Kind == yaml.SequenceNode:
		for _, item := range n.Content {
			made.Content = append(made.Content, Copy(item))
		}
	case n.ShortTag() == "!!null":
		made.Value = "null" // an empty one becomes a string on one line
	case strings.Contains(n.Value, "\n"):
		made.Style = Block(n.Value).Style
	}
	return made
}

// At gives a line to each node of a tree that has none, and returns the tree.
func At(line int, n *yaml.Node) *yaml.Node {
	if n.Line == 0 {
		n.Line = line
	}
	for _, child := range n.Content {
		At(n.Line, child)
	}
	return n
}

// Comment makes a text fit to be one.
func Comment(text string) string {
	return strings.Join(strings.Fields(strings.ToValidUTF8(text, "?")), " ")
}

// Encode writes trees whose texts are UTF-8, as the documents of one file.
func Encode(documents ...*yaml.Node) string {
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	for _, document := range documents {
		if err := encoder.Encode(document); err != nil {
			panic(err) // the nodes were made here or parsed
		}
	}
	_ = encoder.Close() // a Builder takes everything
	return out.String()
}
