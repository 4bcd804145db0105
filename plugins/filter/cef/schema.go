package cef

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/plugins/internal/cef"
)

// schema is an Avro record of the types that a CEF value can have.
type schema struct {
	fields []schemaField
}

type schemaField struct {
	Name    string
	Aliases []string
	Type    union
	Default json.RawMessage
}

// union is any Avro type, as the list of its branches.
type union []avroType

func (u *union) UnmarshalJSON(text []byte) error {
	if text[0] == '[' {
		return json.Unmarshal(text, (*[]avroType)(u))
	}
	*u = make(union, 1)
	return json.Unmarshal(text, &(*u)[0])
}

func (s *schema) UnmarshalText(text []byte) error {
	var record struct {
		Type   string
		Fields []schemaField
	}
	if err := json.Unmarshal(text, &record); err != nil {
		return fmt.Errorf("is not an Avro schema: %w", err)
	}
	if record.Type != "record" || len(record.Fields) == 0 {
		return errors.New(`is not an Avro schema of the type "record" with fields`)
	}
	var err error
	named := map[string]bool{"": true}
	for _, field := range record.Fields {
		if named[field.Name] {
			err = errors.Join(err, fmt.Errorf("has a field whose name %q is empty or taken", field.Name))
		} else if wrong := field.check(); wrong != nil {
			err = errors.Join(err, fmt.Errorf("the field %s %w", field.Name, wrong))
		}
		named[field.Name] = true
	}
	s.fields = record.Fields
	return err
}

func (schema) Syntax() string { return "Avro schema" }

var scalarTypes = [...]string{"null", "boolean", "int", "long", "float", "double", "string", "bytes", "enum"}

func (f *schemaField) check() error {
	for _, t := range f.Type {
		if !slices.Contains(scalarTypes[:], t.Type) && t.LogicalType != "decimal" {
			return fmt.Errorf("has the type %q, but a CEF value is one of %s", t.Type, strings.Join(scalarTypes[:], ", "))
		}
	}
	if len(f.Type) == 0 {
		return errors.New("has no type")
	}
	if f.Default == nil {
		return nil
	}
	v, err := event.NewArena(event.DefaultLimits).ParseBytes(f.Default)
	if err != nil || !slices.ContainsFunc(f.Type, func(t avroType) bool { return t.jsonKind() == v.Kind() }) {
		return errors.New("has a default of another type")
	}
	return nil
}

// apply makes the schema's record from a line's fields as text.
func (s *schema) apply(r *reading, texts *event.Value) (*event.Value, error) {
	record := r.arena.NewObject()
	for i := range s.fields {
		field := &s.fields[i]
		v, err := field.read(r, texts)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", field.Name, err)
		}
		record.Put(field.Name, v)
	}
	return record, nil
}

func (f *schemaField) read(r *reading, texts *event.Value) (*event.Value, error) {
	key := f.Name
	for _, alias := range f.Aliases {
		if texts.Field(key) == nil {
			key = alias
		}
	}
	switch text := texts.Field(key); {
	case text.Kind() == event.Array:
		return nil, errors.New("has several values")
	case text.Kind() == event.String && text.Text() == "" && !slices.Contains(cef.HeaderNames[:], key):
		return nil, errEmpty
	case text.Kind() == event.String:
		return f.Type.read(r, key, text.Text())
	case slices.ContainsFunc(f.Type, func(t avroType) bool { return t.Type == "null" }) && (text != nil || f.Default == nil):
		return r.arena.NewNull(), nil
	case f.Default != nil:
		return f.readDefault(r)
	default:
		return nil, errors.New("has no value, and the schema needs one")
	}
}

// readDefault writes a time's default as it writes a time, and any other as it stands.
func (f *schemaField) readDefault(r *reading) (*event.Value, error) {
	v, err := r.arena.ParseBytes(f.Default)
	for i := range f.Type {
		if t := &f.Type[i]; v.Kind() == event.Number && t.isTime() {
			return t.countedTime(r.arena, v.Text())
		}
	}
	return v, err
}

// read takes the first branch that fits.
func (u union) read(r *reading, key, text string) (_ *event.Value, complaint error) {
	for i := range u {
		if u[i].Type == "null" {
			continue
		}
		v, err := u[i].read(r, key, text)
		if err == nil {
			return v, nil
		}
		complaint = cmp.Or(complaint, err)
	}
	return nil, cmp.Or(complaint, errors.New("has a value, and the schema allows none"))
}

// avroType is one branch of a field's type. Its logical type counts only where this file knows it, as Avro prescribes.
type avroType struct {
	Type        string
	LogicalType string
	Symbols     []string
}

func (t *avroType) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		return json.Unmarshal(text, &t.Type)
	}
	type plain avroType
	return json.Unmarshal(text, (*plain)(t))
}

func (t *avroType) jsonKind() event.Kind {
	switch t.Type {
	case "null":
		return event.Null
	case "boolean":
		return event.Bool
	case "int", "long", "float", "double":
		return event.Number
	default:
		return event.String
	}
}

var (
	errNotInt    = errors.New("is not an integer of 32 bits")
	errNotSymbol = errors.New("is none of the enum's symbols")
)

func (t *avroType) read(r *reading, key, text string) (*event.Value, error) {
	switch {
	case t.isTime() || t.Type == "long" && kindOf(key) == kindTime:
		at, err := r.clock.Read(text, r.zones.Of(key))
		return t.timeValue(r.arena, at), err
	case t.Type == "float" || t.Type == "double" || t.LogicalType == "decimal":
		return readDecimal(r.arena, text)
	case t.Type == "long":
		return readInteger(r.arena, text)
	case t.Type == "int":
		if _, err := strconv.ParseInt(text, 10, 32); err != nil {
			return nil, errNotInt
		}
		return readInteger(r.arena, text)
	case t.Type == "boolean":
		return readBoolean(r.arena, text)
	case t.Type == "enum" && !slices.Contains(t.Symbols, text):
		return nil, errNotSymbol
	default:
		return r.arena.NewString(text), nil
	}
}

func (t *avroType) isTime() bool {
	return t.Type == "long" && strings.Contains(t.LogicalType, "timestamp-") || t.Type == "int" && t.LogicalType == "date"
}

func (t *avroType) timeValue(arena *event.Arena, at time.Time) *event.Value {
	switch {
	case !t.isTime():
		return arena.NewInt(at.UnixMilli())
	case t.LogicalType == "date":
		return arena.NewString(arena.Build(func(dst []byte) []byte { return at.UTC().AppendFormat(dst, time.DateOnly) }))
	default:
		return arena.NewTime(at)
	}
}

// countedTime reads a time as a schema writes it: a count of its type's units since 1970.
func (t *avroType) countedTime(arena *event.Arena, digits string) (*event.Value, error) {
	n, err := strconv.ParseInt(digits, 10, 64)
	at := time.UnixMilli(n)
	switch {
	case t.LogicalType == "date":
		at = time.Unix(n*24*60*60, 0)
	case strings.HasSuffix(t.LogicalType, "-micros"):
		at = time.UnixMicro(n)
	case strings.HasSuffix(t.LogicalType, "-nanos"):
		at = time.Unix(0, n)
	}
	return t.timeValue(arena, at), err
}
