package clickhouse

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/retry"
)

// table makes rows for the columns that one has now.
type table struct {
	name, insert string
	columns      []column
	// known has the columns' names, if an event may have no other field.
	known map[string]bool
}

type column struct {
	name, typeName string
	key            []byte // as JSON has it before the value
	field          event.Ref
	check          check
}

func newTable(quotedName string, description []byte, s *settings) (*table, error) {
	columns, isAnyEphemeral, err := readColumns(description)
	if err != nil {
		return nil, err
	}
	t := &table{name: quotedName, columns: columns}
	if len(s.Columns) > 0 {
		t.columns = nil
	} else if s.UnknownFields == "reject" {
		t.known = map[string]bool{}
		for _, c := range columns {
			t.known[c.name] = true
		}
	}
	for _, named := range s.Columns {
		i := slices.IndexFunc(columns, func(c column) bool { return c.name == named.Key })
		if i < 0 {
			return nil, retry.Misconfigured(fmt.Errorf("COLUMNS names %q, but %s has no such column that can be written", named.Key, quotedName))
		}
		columns[i].field = named.Value
		t.columns = append(t.columns, columns[i])
	}
	t.insert = "INSERT INTO " + quotedName
	if isAnyEphemeral { // such a column must be named
		var names []string
		for _, c := range t.columns {
			names = append(names, quote(c.name))
		}
		t.insert += " (" + strings.Join(names, ", ") + ")"
	}
	t.insert += " FORMAT JSONEachRow"
	return t, nil
}

// readColumns returns those that can be written.
func readColumns(description []byte) (columns []column, isAnyEphemeral bool, err error) {
	errNoDescription := errors.New("the answer to DESCRIBE is not ClickHouse's")
	for line := range bytes.Lines(description) {
		var described struct {
			Name, Type  string
			DefaultType string `json:"default_type"`
		}
		if json.Unmarshal(line, &described) != nil || described.Type == "" {
			return nil, false, errNoDescription
		}
		if described.DefaultType == "MATERIALIZED" || described.DefaultType == "ALIAS" {
			continue
		}
		isAnyEphemeral = isAnyEphemeral || described.DefaultType == "EPHEMERAL"
		columns = append(columns, column{
			name: described.Name, typeName: described.Type, key: append(event.AppendQuoted(nil, described.Name), ':'),
			field: event.Path(described.Name), check: checkOf(described.Type),
		})
	}
	if columns == nil {
		return nil, false, errNoDescription
	}
	return columns, isAnyEphemeral, nil
}

// appendRow leaves out what the event lacks, so that those columns get their defaults.
func (t *table) appendRow(dst []byte, e *event.Event) ([]byte, error) {
	if t.known != nil {
		for name := range e.Root().Fields() {
			if !t.known[name] {
				return dst, fmt.Errorf("%s has no column %.100q that can be written; add one, or see UNKNOWN_FIELDS", t.name, name)
			}
		}
	}
	dst = append(dst, '{')
	for i := range t.columns {
		c := &t.columns[i]
		v := e.Get(c.field)
		if v.Kind() == event.Absent {
			continue
		}
		if v.Kind() != event.Null {
			if err := c.check(v); err != nil {
				return dst, fmt.Errorf("the column %q is %s, and %w", c.name, c.typeName, err)
			}
		}
		dst = append(v.AppendJSON(append(dst, c.key...)), ',')
	}
	return append(bytes.TrimSuffix(dst, []byte(",")), '}', '\n'), nil
}
