package cef

import (
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/event"
)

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
		at, err := r.clock.read(text, r.zones.of(key))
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
