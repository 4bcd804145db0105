package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/event"
)

// Parse reads a setting that is JSON or YAML.
func Parse(text string) (*yaml.Node, error) {
	// YAML's parser refuses some JSON: surrogate pairs, long keys, tabs before a value.
	if json.Valid([]byte(text)) {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		return nodeFromJSON(decoder)
	}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var document, surplus yaml.Node
	err := decoder.Decode(&document)
	if err == nil {
		if err = decoder.Decode(&surplus); errors.Is(err, io.EOF) {
			return document.Content[0], CheckAliases(&document)
		}
	}
	switch {
	case err == nil:
		return nil, errors.New("holds more than one YAML document")
	case errors.Is(err, io.EOF):
		return nil, errors.New("is empty")
	default:
		return nil, fmt.Errorf("is neither JSON nor YAML (a text with %%, [, { or \\ needs single quotes): %s", strings.TrimPrefix(YAMLError(err), "yaml: "))
	}
}

var unknownAnchor = regexp.MustCompile(`unknown anchor '.*' referenced`)

// YAMLError returns the text of the YAML parser's error, without the value that it quotes, which may be a secret.
func YAMLError(err error) string {
	return unknownAnchor.ReplaceAllString(err.Error(), "an alias has no anchor; a text that starts with * needs quotes")
}

func nodeFromJSON(decoder *json.Decoder) (*yaml.Node, error) {
	token, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	switch token := token.(type) {
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}, nil
	case string:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: token}, nil
	case json.Delim:
		node := &yaml.Node{Kind: yaml.SequenceNode}
		if token == '{' {
			node.Kind = yaml.MappingNode
		}
		for decoder.More() {
			child, err := nodeFromJSON(decoder)
			if err != nil {
				return nil, err
			}
			node.Content = append(node.Content, child)
		}
		_, err = decoder.Token()
		return node, err
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(token)}, nil
	}
}

const maxYAMLNodes, maxYAMLDepth = 1_000_000, 256

// CheckAliases refuses a document that is endless or huge once its aliases are followed.
func CheckAliases(document *yaml.Node) error {
	budget := maxYAMLNodes
	var fits func(node *yaml.Node, depth int) bool
	fits = func(node *yaml.Node, depth int) bool {
		budget--
		if budget < 0 || depth > maxYAMLDepth {
			return false
		}
		for _, child := range Resolve(node).Content {
			if !fits(child, depth+1) {
				return false
			}
		}
		return true
	}
	if !fits(document, 0) {
		return fmt.Errorf("the YAML has more than %d values or %d levels", maxYAMLNodes, maxYAMLDepth)
	}
	return nil
}

// Resolve returns what an alias stands for, and any other node as it is.
func Resolve(node *yaml.Node) *yaml.Node {
	if node != nil && node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// IsNull reports whether nothing was written for the block.
func (b Block) IsNull() bool {
	return isNull(b.node)
}

func isNull(node *yaml.Node) bool {
	return node == nil || node.IsZero() || node.ShortTag() == "!!null"
}

// Entries yields a mapping's keys and values in order, with aliases and << merges resolved.
func Entries(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		flat := flatten(mapping)
		for i := 0; i < len(flat) && yield(flat[i], flat[i+1]); {
			i += 2
		}
	}
}

func flatten(mapping *yaml.Node) (flat []*yaml.Node) {
	var merged []*yaml.Node
	present := map[string]bool{}
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		switch key, value := Resolve(mapping.Content[i]), Resolve(mapping.Content[i+1]); {
		case key.Tag != "!!merge":
			flat, present[key.Value] = append(flat, key, value), true
		case value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		default:
			merged = append(merged, value)
		}
	}
	for _, other := range merged {
		for key, value := range Entries(Resolve(other)) {
			if !present[key.Value] {
				flat, present[key.Value] = append(flat, key, value), true
			}
		}
	}
	return flat
}

// JSON returns the block as JSON, with its keys in order and its numbers' digits.
func (b Block) JSON() (string, error) {
	w := jsonWriter{expand: func(text string) (string, error) { return text, nil }}
	err := w.write(b.node)
	return string(w.text), err
}

// jsonWriter writes a step's option as the text that a variable would hold.
type jsonWriter struct {
	text   []byte
	expand func(string) (string, error)
}

func (w *jsonWriter) write(node *yaml.Node) error {
	node = Resolve(node)
	if node.Kind == yaml.ScalarNode {
		return w.writeScalar(node)
	}
	brackets, separators, items := "[]", ",,", node.Content
	if node.Kind == yaml.MappingNode {
		brackets, separators, items = "{}", ",:", flatten(node)
	}
	w.text = append(w.text, brackets[0])
	var errs []error
	for i, item := range items {
		if i > 0 {
			w.text = append(w.text, separators[i%2])
		}
		switch isKey := node.Kind == yaml.MappingNode && i%2 == 0; {
		case !isKey:
			errs = append(errs, w.write(item))
		case item.Kind == yaml.ScalarNode:
			errs = append(errs, w.writeString(item.Value))
		default:
			errs = append(errs, errors.New("a key that starts with [ or { needs quotes"))
		}
	}
	w.text = append(w.text, brackets[1])
	return errors.Join(errs...)
}

func (w *jsonWriter) writeScalar(node *yaml.Node) error {
	switch {
	case isNull(node) && node.Value == "" && node.Anchor != "":
		return errors.New("a text that starts with & needs quotes, or YAML reads it as an anchor")
	case isNull(node):
		w.text = append(w.text, "null"...)
	case node.ShortTag() != "!!str" && json.Valid([]byte(node.Value)):
		w.text = append(w.text, node.Value...)
	default:
		return w.writeString(node.Value)
	}
	return nil
}

func (w *jsonWriter) writeString(text string) error {
	text, err := w.expand(text)
	w.text = event.AppendQuoted(w.text, text)
	return err
}
