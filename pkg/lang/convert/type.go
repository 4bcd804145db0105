package convert

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
)

// Type is a setting that names a conversion.
type Type struct {
	Convert Func
	name    string
}

// Logstash's names, and DataFlow V2's long and double.
var types = map[string]Func{
	"string": String, "boolean": Boolean,
	"integer": Integer, "long": Integer, "integer_eu": IntegerEU,
	"float": Float, "double": Float, "float_eu": FloatEU,
}

// UnmarshalText reads a type's name in any letter case.
func (t *Type) UnmarshalText(text []byte) error {
	name := strings.ToLower(strings.TrimSpace(string(text)))
	t.Convert, t.name = types[name], name
	if t.Convert == nil {
		return fmt.Errorf("%q is not one of the types %s", text, strings.Join(slices.Sorted(maps.Keys(types)), ", "))
	}
	return nil
}

// Syntax names the type in the reference pages.
func (Type) Syntax() string { return "type" }

// Or returns a conversion that, for a value that it cannot convert, converts the fallback instead.
func (t Type) Or(fallback string) (Type, error) {
	scratch := event.NewArena(event.DefaultLimits)
	if _, err := t.Convert(scratch, scratch.NewString(fallback)); err != nil {
		return t, err
	}
	return Type{name: t.name, Convert: func(arena *event.Arena, v *event.Value) (*event.Value, error) {
		converted, err := t.Convert(arena, v)
		if err != nil && v.IsScalar() {
			return t.Convert(arena, arena.NewString(fallback))
		}
		return converted, err
	}}, nil
}

// IsBoolean reports whether the type is boolean.
func (t Type) IsBoolean() bool {
	return t.name == "boolean"
}

// OrUnchanged returns a conversion that leaves a value that it cannot convert as it is.
func (t Type) OrUnchanged() Type {
	return Type{name: t.name, Convert: func(arena *event.Arena, v *event.Value) (*event.Value, error) {
		if converted, err := t.Convert(arena, v); err == nil {
			return converted, nil
		}
		return v, nil
	}}
}

// Missing is the setting that every node embeds which gives values their types.
type Missing struct {
	NullValues config.List[string] `desc:"The texts that stand for a missing value, such as N/A, in any letter case. They become null where a type other than string is wanted."`
}

// IsMissing reports whether a text is one of the null values.
func (m *Missing) IsMissing(text string) bool {
	for _, null := range m.NullValues {
		if strings.EqualFold(strings.TrimSpace(text), null) {
			return true
		}
	}
	return false
}

// Nullable returns a conversion that gives null for the null values.
func (m *Missing) Nullable(t Type) Type {
	if len(m.NullValues) == 0 || t.name == "string" {
		return t
	}
	return Type{name: t.name, Convert: func(arena *event.Arena, v *event.Value) (*event.Value, error) {
		if v.IsScalar() && m.IsMissing(v.Text()) {
			return arena.NewNull(), nil
		}
		return t.Convert(arena, v)
	}}
}
