// Package fill computes the value for a field from its event: a constant, a template, a variable or a formula.
package fill

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
)

// IsMissing reports whether a field is absent, null or an empty text.
func IsMissing(v *event.Value) bool {
	return v.Kind() <= event.Null || v.Kind() == event.String && v.Text() == ""
}

// Method is a setting that gives a value. It is a bare constant or template, or one of
// {value: any JSON}, {variable: name} and {formula: "a * b"}.
type Method struct {
	compute func(*event.Event) (*event.Value, error)
}

// Value computes the value, which is the event's own.
func (m Method) Value(e *event.Event) (*event.Value, error) {
	return m.compute(e)
}

// Set computes the value, and writes it to a field.
func (m Method) Set(e *event.Event, field event.Ref) error {
	v, err := m.compute(e)
	if err != nil {
		return err
	}
	return e.Set(field, v)
}

// SettingType describes the type.
func (Method) SettingType() config.Type { return config.Type{Kind: config.KindAny, Name: "value"} }

// UnmarshalYAML reads the method from inside another setting.
func (m *Method) UnmarshalYAML(node *yaml.Node) error {
	var document config.Document
	if err := document.UnmarshalYAML(node); err != nil {
		return err
	}
	return m.Read(document.Value())
}

// Read takes the method from a setting's value.
func (m *Method) Read(v *event.Value) error {
	switch {
	case v.Kind() == event.String:
		return m.fromTemplate(v.Text())
	case v.IsScalar():
		m.fromConstant(v)
		return nil
	case v.Len() == 1 && v.Field("value") != nil:
		m.fromConstant(v.Field("value"))
		return nil
	case v.Len() == 1 && v.Field("variable") != nil:
		name := v.Field("variable").Text()
		if !event.IsVariableName(name) {
			return fmt.Errorf("%q is no name of a variable", name)
		}
		return m.fromTemplate("#{" + name + "}")
	case v.Len() == 1 && v.Field("formula").IsScalar():
		f, err := parseFormula(v.Field("formula").Text())
		m.compute = f.value
		return err
	}
	return errors.New(`write a constant, a template, or one of {value: …}, {variable: name} and {formula: "a * b"}`)
}

func (m *Method) fromConstant(v *event.Value) {
	m.compute = func(e *event.Event) (*event.Value, error) { return e.Clone(v), nil }
}

func (m *Method) fromTemplate(text string) error {
	template, err := event.ParseTemplate(text)
	m.compute = template.Value
	return err
}

// RowMethod is a [Method] where a user may expect those of a whole column too.
type RowMethod struct{ Method }

// UnmarshalYAML refuses the reducer's methods, which would be written into the field as words.
func (m *RowMethod) UnmarshalYAML(written *yaml.Node) error {
	if slices.Contains([]string{"min", "max", "avg", "linear", "regression", "previous"}, strings.ToLower(written.Value)) {
		return fmt.Errorf("%s needs a whole column, which the fill reducer has; the word itself is {value: %[1]s}", written.Value)
	}
	return m.Method.UnmarshalYAML(written)
}
