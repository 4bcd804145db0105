package config

import (
	"encoding"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// List is a setting that is written as a JSON or YAML list, or as a bare value for a list of one.
type List[T any] []T

var (
	// [a][b] and [0-9]+ start as a list does, but are not one.
	bareBrackets = regexp.MustCompile(`^\[[^\[\],"']+\]`)
	// A list may start after comments, or a document's mark.
	listStart = regexp.MustCompile(`^(\s*(#.*|---)\s*\n)*\s*(\[|-\s+\S)`)
	braces    = regexp.MustCompile(`\{[^}]*\}`)
)

// Decode reads the list from a variable.
func (l *List[T]) Decode(text string) error {
	return decodeList(text, l)
}

func decodeList(text string, into yaml.Unmarshaler) error {
	text = strings.TrimPrefix(text, bom)
	if listStart.MatchString(text) {
		list, err := Parse(text)
		if err == nil {
			return into.UnmarshalYAML(list)
		}
		if !bareBrackets.MatchString(strings.TrimSpace(text)) {
			return err
		}
	}
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, `"`) || strings.HasPrefix(text, "'") {
		if quoted, err := Parse(text); err == nil && quoted.Kind == yaml.ScalarNode {
			return into.UnmarshalYAML(quoted)
		}
	}
	// Read as one name, "password,token" would quietly match nothing.
	if strings.Contains(braces.ReplaceAllString(text, ""), ",") {
		return fmt.Errorf("%q may be one value or several: write a list, [%s] or [%q]", text, text, text)
	}
	return into.UnmarshalYAML(&yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text})
}

// UnmarshalYAML reads the list from inside another setting.
func (l *List[T]) UnmarshalYAML(node *yaml.Node) error {
	items := node.Content
	if node.Kind != yaml.SequenceNode {
		items = []*yaml.Node{node}
	}
	*l = make(List[T], len(items))
	var errs []error
	for i, item := range items {
		errs = append(errs, decodeNode(item, &(*l)[i]))
	}
	return errors.Join(errs...)
}

// SettingType describes the type.
func (List[T]) SettingType() Type { return Type{Kind: KindList, Item: new(TypeOf[T]())} }

// Map is a setting that is written as a JSON or YAML mapping, or as a flat list of pairs.
// It keeps the written order.
type Map[K, V any] []Pair[K, V]

// Pair is one entry of a [Map].
type Pair[K, V any] struct {
	Key   K
	Value V
}

// Decode reads the map from a variable.
func (m *Map[K, V]) Decode(text string) error {
	parsed, err := Parse(text)
	if err != nil {
		return err
	}
	return m.UnmarshalYAML(parsed)
}

// UnmarshalYAML reads the map from inside another setting.
func (m *Map[K, V]) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.MappingNode && node.Kind != yaml.SequenceNode {
		return fmt.Errorf("%.100q is not a map such as {name: value}", node.Value)
	}
	if len(node.Content)%2 != 0 {
		return fmt.Errorf("a list that stands for a map needs pairs, but this one has %d items", len(node.Content))
	}
	*m = nil
	var errs []error
	for key, value := range Entries(node) {
		var pair Pair[K, V]
		errs = append(errs, decodeNode(key, &pair.Key))
		for _, err := range Split(decodeNode(value, &pair.Value)) {
			errs = append(errs, fmt.Errorf("%s: %w", key.Value, err))
		}
		*m = append(*m, pair)
	}
	return errors.Join(errs...)
}

// SettingType describes the type.
func (Map[K, V]) SettingType() Type {
	return Type{Kind: KindMap, Key: new(TypeOf[K]()), Item: new(TypeOf[V]())}
}

// Block is a part of a setting that is read later, once its meaning is known: the options
// of a chain's step. The zero Block is empty.
type Block struct {
	node *yaml.Node
}

// UnmarshalYAML keeps the part.
func (b *Block) UnmarshalYAML(node *yaml.Node) error {
	b.node = node
	return nil
}

// SettingType describes the type.
func (Block) SettingType() Type { return Type{Kind: KindAny} }

// IsMap reports whether the block is a mapping.
func (b Block) IsMap() bool {
	return b.node != nil && b.node.Kind == yaml.MappingNode
}

// Into returns the function that reads a block into a variable, for [Block.Read].
func Into[T any](target *T) func(Block) error {
	return func(b Block) error { return decodeNode(b.node, target) }
}

// Read gives each entry of a map to the function of its name, and refuses any other name.
func (b Block) Read(readers map[string]func(Block) error) error {
	names := slices.Sorted(maps.Keys(readers))
	if !b.IsMap() {
		return fmt.Errorf("it must be a map, with the names %s", strings.Join(names, ", "))
	}
	var errs []error
	for key, value := range Entries(b.node) {
		read := readers[strings.ToLower(key.Value)]
		if read == nil {
			errs = append(errs, fmt.Errorf("%q is not one of %s", key.Value, strings.Join(names, ", ")))
		} else if err := read(Block{value}); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", key.Value, err))
		}
	}
	return errors.Join(errs...)
}

// As reads a block as any type that a [List] could hold.
func As[T any](block Block) (T, error) {
	var value T
	err := decodeNode(block.node, &value)
	return value, err
}

func decodeNode[T any](node *yaml.Node, into *T) error {
	node = Resolve(node)
	if _, isBlock := any(into).(*Block); isNull(node) && !isBlock {
		return errors.New(`a value is missing (an empty text is "")`)
	}
	if nested, ok := any(into).(yaml.Unmarshaler); ok {
		return nested.UnmarshalYAML(node)
	}
	if node.Kind != yaml.ScalarNode {
		return errors.New("takes one value where there is a list or map; a text that starts with [ or { needs quotes")
	}
	if compiled, ok := any(into).(encoding.TextUnmarshaler); ok {
		return compiled.UnmarshalText([]byte(node.Value))
	}
	if !setScalar(reflect.ValueOf(into).Elem(), node.Value) {
		return fmt.Errorf("%.100q is no %s", node.Value, TypeOf[T]())
	}
	return nil
}

// setScalar reads a text as a variable's would be read. To YAML, 010 is eight and 1.5 an integer.
func setScalar(target reflect.Value, text string) (ok bool) {
	var value any
	var err error
	switch word := strings.ToLower(strings.TrimSpace(text)); {
	case target.Kind() == reflect.String:
		value = text
	case target.Kind() == reflect.Bool:
		value, err = strconv.ParseBool(word)
	case target.Type() == reflect.TypeFor[time.Duration]():
		value, err = time.ParseDuration(word)
	case target.CanInt():
		value, err = strconv.ParseInt(word, 10, target.Type().Bits())
	case target.CanFloat():
		value, err = strconv.ParseFloat(word, 64)
	default:
		return false
	}
	target.Set(reflect.ValueOf(value).Convert(target.Type()))
	return err == nil && (!target.CanFloat() || isFinite(target.Float()))
}
