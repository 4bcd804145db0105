package config

import (
	"encoding"
	"reflect"
	"strings"
	"time"
)

// Kind says what sort of value a [Type] takes.
type Kind uint8

// The kinds.
const (
	KindText Kind = iota
	KindBoolean
	KindInteger
	KindNumber
	KindDuration
	KindSecret
	KindChoice // one of the Choices
	KindList   // of Item
	KindMap    // of Key to Item
	KindStruct // with Fields
	KindUnion  // one of the Alternatives
	KindAny    // any JSON or YAML
)

// Type is what a setting takes, as a tree.
type Type struct {
	Kind Kind
	// Name is what users call it, such as template. A list, map, choice, struct or union needs none.
	Name         string
	Unit         string // of a duration that is written as a bare number
	Choices      []string
	Key, Item    *Type
	Fields       []Option
	Alternatives []Type
}

// Syntaxer is a type of setting that is written as a text, and names itself in the reference pages.
type Syntaxer interface {
	Syntax() string
}

// Typer is a type of setting that describes itself, since it is more than a text.
type Typer interface {
	SettingType() Type
}

// TypeOf describes a type of setting, or a settings struct.
func TypeOf[T any]() Type {
	return typeOf(reflect.TypeFor[T]())
}

func typeOf(t reflect.Type) Type {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch own := reflect.New(t).Interface().(type) {
	case Syntaxer:
		return Type{Name: own.Syntax()}
	case Typer:
		return own.SettingType()
	}
	switch {
	case t == reflect.TypeFor[time.Duration]():
		return Type{Kind: KindDuration, Name: "duration"}
	case t.Kind() == reflect.Bool:
		return Type{Kind: KindBoolean, Name: "boolean"}
	case reflect.Zero(t).CanInt():
		return Type{Kind: KindInteger, Name: "integer"}
	case reflect.Zero(t).CanFloat():
		return Type{Kind: KindNumber, Name: "number"}
	case t.Kind() == reflect.Struct && !reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return Type{Kind: KindStruct, Fields: optionsOf(t)}
	default:
		return Type{Name: "text"}
	}
}

// String is the type as the reference pages show it.
func (t Type) String() string {
	switch {
	case t.Unit != "":
		return t.Name + " (" + t.Unit + ")"
	case t.Name != "":
		return t.Name
	case t.Kind == KindChoice:
		return strings.Join(t.Choices, ", ")
	case t.Kind == KindList:
		return "list of " + t.Item.String()
	case t.Kind == KindMap:
		return "map of " + t.Key.String() + " → " + t.Item.String()
	case t.Kind == KindUnion:
		var names []string
		for _, alternative := range t.Alternatives {
			names = append(names, alternative.String())
		}
		return strings.Join(names, ", or ")
	default:
		return "text"
	}
}
