package config

import (
	"encoding"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kelseyhightower/envconfig"
)

// Load reads a settings struct from a scope, and reports every wrong option to it.
// Such an option gets its default, so that the others can still be checked.
func Load[S any](scope *Scope) S {
	var settings S
	for _, option := range OptionsOf[S]() {
		field := reflect.ValueOf(&settings).Elem().FieldByIndex(option.field.Index)
		text, set, err := scope.text(option)
		switch {
		case err == nil && set:
			err = option.decode(text, field)
		case err == nil && option.Required:
			err = missing{option}
		}
		if (err != nil || !set) && option.Default != "" {
			err = errors.Join(err, option.decode(option.Default, field))
		}
		if option.NamesFiles() {
			scope.variables.locate(field)
		}
		scope.Report(Wrong(option.Name, err))
	}
	return settings
}

type missing struct{ option Option }

func (m missing) Error() string {
	return fmt.Sprintf("is required (%s)", strings.TrimSuffix(m.option.Description, "."))
}

func (missing) Unwrap() error { return ErrUnset }

// decode quotes only the text as it was written in its errors, so that a secret in it is recognised.
func (o Option) decode(text string, field reflect.Value) error {
	normal, err := o.normalize(text)
	if err != nil {
		return err
	}
	decoded, err := convert(normal, field.Type())
	if err != nil || decoded.CanFloat() && !isFinite(decoded.Float()) {
		return o.explain(text, err)
	}
	if least, err := strconv.ParseInt(o.field.Tag.Get("min"), 10, 64); err == nil && decoded.Int() < least {
		return fmt.Errorf("must be at least %d, not %s", least, text)
	}
	if o.isDuration() && decoded.Int() < 0 && o.field.Tag.Get("signed") != "true" {
		return fmt.Errorf("must not be negative, as %s is", text)
	}
	if o.Required && (decoded.Kind() == reflect.Slice || decoded.Kind() == reflect.String) && decoded.Len() == 0 {
		return errors.New("must not be empty")
	}
	field.Set(decoded)
	return nil
}

func isFinite(f float64) bool {
	return !math.IsNaN(f) && !math.IsInf(f, 0)
}

// normalize turns the ways in which people write a value into the one that envconfig reads.
func (o Option) normalize(text string) (string, error) {
	word := strings.ToLower(strings.TrimSpace(text))
	switch kind := o.field.Type.Kind(); {
	case o.Type.Choices != nil:
		if !slices.Contains(o.Type.Choices, word) {
			return "", fmt.Errorf("must be one of %s, not %q", strings.Join(o.Type.Choices, ", "), text)
		}
		return word, nil
	case o.isDuration():
		if _, err := strconv.ParseFloat(word, 64); err == nil {
			word += o.Type.Unit
		}
		return word, nil
	case kind == reflect.Int || kind == reflect.Int64:
		if n, err := strconv.ParseInt(word, 10, 64); err == nil { // envconfig reads 010 as octal
			return strconv.FormatInt(n, 10), nil
		}
		return word, nil
	case kind == reflect.Bool || kind == reflect.Float64:
		return word, nil
	default:
		return text, nil
	}
}

func (o Option) explain(text string, err error) error {
	if parseError, ok := errors.AsType[*envconfig.ParseError](err); ok {
		err = parseError.Err
	}
	switch {
	case o.IsSensitive():
		return fmt.Errorf("is no %s; it is not shown, since it may hold a secret. In a map, a space must follow each colon", o.Type)
	case o.isDuration():
		return fmt.Errorf("%q is not a duration such as 500ms or 30s", text)
	case o.Type.Kind == KindBoolean:
		return fmt.Errorf("must be true or false, not %q", text)
	case o.Type.Kind == KindInteger:
		return fmt.Errorf("%q is not a whole number", text)
	case o.Type.Kind == KindNumber:
		return fmt.Errorf("%q is not a number", text)
	default:
		return err
	}
}

func (o Option) isDuration() bool {
	return o.field.Type == reflect.TypeFor[time.Duration]()
}

// convert reads a text as a value of a type.
func convert(text string, t reflect.Type) (reflect.Value, error) {
	if t.Kind() == reflect.Pointer {
		value, err := convert(text, t.Elem())
		return value.Addr(), err
	}
	value := reflect.New(t).Elem()
	switch own := value.Addr().Interface().(type) {
	case envconfig.Decoder:
		return value, own.Decode(text)
	case encoding.TextUnmarshaler:
		return value, own.UnmarshalText([]byte(text))
	}
	if t.Kind() == reflect.String {
		value.SetString(text)
		return value, nil
	}
	// envconfig reads only the process's environment. So the text is the default of a variable that none can hold.
	tag := reflect.StructTag(`envconfig:"=" required:"true" default:` + strconv.Quote(text))
	holder := reflect.New(reflect.StructOf([]reflect.StructField{{Name: "Value", Type: t, Tag: tag}}))
	return holder.Elem().Field(0), envconfig.Process("", holder.Interface())
}
