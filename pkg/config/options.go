// Package config reads settings into structs, and describes those structs for help and
// the reference pages.
//
// A field MaxWait is the variable <NODE>_MAX_WAIT, or max_wait in a chain's step. The fields
// of an embedded struct count as the outer struct's. These tags apply:
//
//	desc      what the option does; every option has one
//	default   the value, as a user would write it
//	required  "true" if it must be set
//	oneof     the allowed words, with commas between; users may write them in any letter case
//	min       the least allowed integer
//	unit      the unit of a time.Duration that is written as a bare number: ms, s or m
//	signed    "true" for a time.Duration that may be negative
//	sensitive "true" if it is no [Secret], but a wrong value may be or hold one, as a key file's path or headers may
//	file      "true" for a string or [List] of strings that names files to read, which may come from a ConfigMap
//	verbatim  "true" for program text, in which a chain leaves ${NAME} alone
//
// A field is a string, bool, int, float64, time.Duration, [Secret], [List], [Map], or any
// type with an UnmarshalText method, which is the place to compile a setting.
package config

import (
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Option describes one field of a settings struct.
type Option struct {
	Name        string // in upper case, without the node's prefix
	Type        Type
	Default     string
	Description string
	Required    bool

	field reflect.StructField
}

// OptionsOf describes a settings struct.
func OptionsOf[S any]() []Option {
	return optionsOf(reflect.TypeFor[S]())
}

func optionsOf(t reflect.Type) []Option {
	var options []Option
	for _, field := range reflect.VisibleFields(t) {
		if field.Anonymous || !field.IsExported() {
			continue
		}
		option := Option{
			Name:        upperSnake(field.Name),
			Type:        typeOf(field.Type),
			Default:     field.Tag.Get("default"),
			Description: field.Tag.Get("desc"),
			Required:    field.Tag.Get("required") == "true",
			field:       field,
		}
		if choices := field.Tag.Get("oneof"); choices != "" {
			option.Type = Type{Kind: KindChoice, Choices: strings.Split(choices, ",")}
		}
		if unit := field.Tag.Get("unit"); unit != "" {
			option.Type.Unit = unit
		}
		options = append(options, option)
	}
	return options
}

// upperSnake makes TLS_CERT_FILE of TLSCertFile.
func upperSnake(name string) string {
	isUpper := func(i int) bool { return 'A' <= name[i] && name[i] <= 'Z' }
	isLower := func(i int) bool { return i < len(name) && 'a' <= name[i] && name[i] <= 'z' }
	snake := make([]byte, 0, 2*len(name))
	for i := range len(name) {
		if i > 0 && isUpper(i) && (!isUpper(i-1) || isLower(i+1)) {
			snake = append(snake, '_')
		}
		snake = append(snake, name[i])
	}
	return strings.ToUpper(string(snake))
}

// IsSensitive reports whether the option's value must never be shown.
func (o Option) IsSensitive() bool {
	return o.Type.Kind == KindSecret || o.field.Tag.Get("sensitive") == "true"
}

// NamesFiles reports whether the option's value is the path of a file or folder that the node reads, or a list of such.
func (o Option) NamesFiles() bool {
	return o.field.Tag.Get("file") == "true"
}

// IsVerbatim reports whether the option is program text, in which ${NAME} is no variable.
func (o Option) IsVerbatim() bool {
	return o.field.Tag.Get("verbatim") == "true"
}

func (o Option) takesCollections() bool {
	return reflect.PointerTo(o.field.Type).Implements(reflect.TypeFor[yaml.Unmarshaler]())
}
