package pipeline

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
)

// decoder fills the spec structs as strictly as a cluster would. Unlike the YAML library's
// own, it goes on after an error, knows unknown keys, and records where each struct stands.
type decoder struct {
	report
	file string
}

func decode[T any](d decoder, node *yaml.Node) *T {
	value := new(T)
	d.value("the document", node, reflect.ValueOf(value).Elem())
	return value
}

func (d decoder) at(node *yaml.Node) config.Position {
	return config.Position{File: d.file, Line: node.Line}
}

func (d decoder) value(name string, node *yaml.Node, into reflect.Value) {
	node = config.Resolve(node)
	switch {
	case node.ShortTag() == "!!null":
	case into.Kind() == reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		d.value(name, node, into.Elem())
	case into.Kind() == reflect.Struct && node.Kind == yaml.MappingNode:
		d.fields(node, into)
	case into.Kind() == reflect.Map && node.Kind == yaml.MappingNode:
		into.Set(reflect.MakeMap(into.Type()))
		for key, value := range config.Entries(node) {
			entry := reflect.New(into.Type().Elem()).Elem()
			d.value(key.Value, value, entry)
			into.SetMapIndex(reflect.ValueOf(key.Value), entry)
		}
	case into.Kind() == reflect.Struct || into.Kind() == reflect.Map:
		d.errorf(d.at(node), "%s must be a mapping of keys to values", name)
	case into.Kind() == reflect.Slice && node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			if item.ShortTag() != "!!null" {
				into.Set(reflect.Append(into, reflect.Zero(into.Type().Elem())))
				d.value("each of "+name, item, into.Index(into.Len()-1))
			}
		}
	case into.Kind() == reflect.Slice:
		d.errorf(d.at(node), "%s must be a list", name)
	default:
		d.scalar(name, node, into)
	}
}

func (d decoder) fields(node *yaml.Node, into reflect.Value) {
	if into.Type() == reflect.TypeFor[Unchecked]() {
		return
	}
	if at := into.FieldByName("At"); at.IsValid() {
		at.Set(reflect.ValueOf(d.at(node)))
	}
	if into.Type() == reflect.TypeFor[Vertex]() {
		d.vertex = lookup(node, "name")
	}
	fields, also := keysOf(into.Type())
	seen := map[string]bool{}
	for key, value := range config.Entries(node) {
		d.require(!seen[key.Value], d.at(key), "%s is given twice", key.Value)
		seen[key.Value] = true
		field, known := fields[key.Value]
		if !known && into.Type() == reflect.TypeFor[envVar]() && value.ShortTag() == "!!null" { // the key may be a piece of a secret
			d.errorf(d.at(key), "a variable has a key without a value: a space must follow each colon, and a text with a comma needs quotes")
			continue
		}
		if !known {
			d.require(slices.Contains(also, "*") || slices.Contains(also, key.Value), d.at(key),
				"unknown key %q%s", key.Value, config.Suggest(key.Value, append(slices.Sorted(maps.Keys(fields)), also...)))
			continue
		}
		d.value(key.Value, value, into.FieldByName(field.Name))
		if into.Type() == reflect.TypeFor[envVar]() && value.Style == yaml.LiteralStyle {
			into.Addr().Interface().(*envVar).blockLine = value.Line
		}
		if choices := field.Tag.Get("oneof"); choices != "" && value.ShortTag() == "!!str" {
			d.require(slices.Contains(strings.Split(choices, ","), value.Value), d.at(value),
				"%s must be one of %s, not %q", key.Value, strings.ReplaceAll(choices, ",", ", "), value.Value)
		}
	}
}

func keysOf(t reflect.Type) (fields map[string]reflect.StructField, also []string) {
	fields = map[string]reflect.StructField{}
	for field := range t.Fields() {
		if key := field.Tag.Get("yaml"); key != "" {
			fields[key] = field
		}
		if keys := field.Tag.Get("also"); keys != "" {
			also = append(also, strings.Split(keys, ",")...)
		}
		if field.Anonymous {
			inner, more := keysOf(field.Type)
			maps.Copy(fields, inner)
			also = append(also, more...)
		}
	}
	return fields, also
}

func lookup(mapping *yaml.Node, name string) string {
	for key, value := range config.Entries(mapping) {
		if key.Value == name && mapping.Kind == yaml.MappingNode {
			return value.Value
		}
	}
	return ""
}

// Kubernetes reads YAML 1.1, in which these are booleans too.
var oldBooleans = strings.Fields("y Y yes Yes YES n N no No NO on On ON off Off OFF")

func (d decoder) scalar(name string, node *yaml.Node, into reflect.Value) {
	tag := node.ShortTag()
	isText := tag == "!!timestamp" || tag == "!!str" && (node.Style != 0 || !slices.Contains(oldBooleans, node.Value))
	switch {
	case into.Type() == reflect.TypeFor[intOrString]():
		into.SetString(node.Value)
	case into.Type() == reflect.TypeFor[time.Duration]():
		duration, err := time.ParseDuration(node.Value)
		d.require(isText && err == nil && duration >= 0, d.at(node), "%s must be a duration such as 500ms or 30s", name)
		into.SetInt(int64(duration))
	case into.Kind() == reflect.String:
		d.require(isText, d.at(node), "%s must be a text: put it in quotes, or after | on lines of its own", name)
		into.SetString(node.Value)
	case isText || tag == "!!float" && !into.CanFloat() || node.Decode(into.Addr().Interface()) != nil:
		want := map[reflect.Kind]string{reflect.Bool: "true or false", reflect.Float64: "a number", reflect.Uint: "a whole number from 0 up"}
		d.errorf(d.at(node), "%s must be %s, without quotes", name, cmp.Or(want[into.Kind()], "a whole number"))
	}
}
