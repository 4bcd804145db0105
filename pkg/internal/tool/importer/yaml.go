package importer

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/lang/logstash"
)

// kubectl reads YAML 1.1, in which these are booleans and numbers.
var oldScalar = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?i:y|n|yes|no|on|off|[-+]?[0-9_:.]+)$`) })

func text(value string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
	if strings.ContainsFunc(value, unicode.IsControl) || oldScalar().MatchString(value) {
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}

// block is a text that keeps its lines, where YAML can write it so.
func block(value string) *yaml.Node {
	n := text(value)
	if strings.Contains(value, "\n") && value[0] > ' ' { // the library misplaces white space at a block's start
		n.Style = yaml.LiteralStyle
	}
	return n
}

// bare is a number or a boolean.
func bare(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Value: value}
}

func list(items ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.SequenceNode, Content: items}
}

func mapping(entries ...[]*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Content: slices.Concat(entries...)}
}

func entry(key string, value *yaml.Node) []*yaml.Node {
	return []*yaml.Node{text(key), value}
}

// under is a map of one entry.
func under(key string, value *yaml.Node) *yaml.Node {
	return mapping(entry(key, value))
}

func inline(n *yaml.Node) *yaml.Node {
	if n.Kind != yaml.ScalarNode {
		n.Style = yaml.FlowStyle
	}
	return n
}

// fitted puts on one line what is short enough for that.
func fitted(n *yaml.Node) *yaml.Node {
	const lineWidth = 90
	if width(n) <= lineWidth {
		return inline(n)
	}
	for _, child := range n.Content {
		fitted(child)
	}
	return n
}

func width(n *yaml.Node) int {
	total := len(n.Value) + 2
	for _, child := range n.Content {
		total += width(child)
	}
	return total
}

func encode(n *yaml.Node) string {
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(n); err != nil {
		panic(err) // the nodes were made here, and the parser lets only UTF-8 through
	}
	_ = encoder.Close() // a Builder takes everything
	return out.String()
}

// toYAML passes each text through rewrite.
func toYAML(v logstash.Value, rewrite func(string) string) *yaml.Node {
	switch v.Kind {
	case logstash.Number:
		return bare(v.Text)
	case logstash.List:
		n := list()
		for _, item := range v.Items {
			n.Content = append(n.Content, toYAML(item, rewrite))
		}
		return n
	case logstash.Hash:
		n := mapping()
		for _, e := range v.Entries {
			n.Content = append(n.Content, entry(rewrite(e.Name), toYAML(e.Value, rewrite))...)
		}
		return n
	default:
		return text(rewrite(v.Text))
	}
}
