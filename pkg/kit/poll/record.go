package poll

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/timefmt"
)

// Fields says where a record has its time and its key. Both may be left out.
type Fields struct {
	Time      event.Ref
	ParseTime timefmt.Parser
	// Keys together are unique. A record that lacks one is known by all that it holds.
	Keys []event.Ref
}

// timeOf returns the zero time for a record that has none.
func (f Fields) timeOf(record *event.Event, context timefmt.Context) (time.Time, error) {
	if f.Time.IsZero() {
		return time.Time{}, nil
	}
	value := record.Stored(f.Time)
	if value.Kind() <= event.Null {
		return time.Time{}, fmt.Errorf("it has no field %s", f.Time)
	}
	at, err := f.ParseTime(value.Text(), context)
	if err != nil {
		return time.Time{}, fmt.Errorf("its field %s: %w", f.Time, err)
	}
	return at, nil
}

func (f Fields) identity(record *event.Event) (identity []byte, unique bool) {
	for _, key := range f.Keys {
		value := record.Stored(key)
		if value.Kind() <= event.Null {
			return appendSorted(nil, record.Root()), false
		}
		identity = appendSorted(identity, value)
	}
	if identity == nil {
		return appendSorted(nil, record.Root()), false
	}
	return identity, true
}

// appendSorted formats a value the same in whatever order a server gives its keys.
func appendSorted(dst []byte, v *event.Value) []byte {
	switch v.Kind() {
	case event.Object:
		dst = append(dst, '{')
		fields := maps.Collect(v.Fields())
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			dst = appendSorted(event.AppendQuoted(dst, name), fields[name])
		}
		return append(dst, '}')
	case event.Array:
		dst = append(dst, '[')
		for _, element := range v.Elements() {
			dst = appendSorted(dst, element)
		}
		return append(dst, ']')
	default:
		return append(v.AppendJSON(dst), ',')
	}
}
