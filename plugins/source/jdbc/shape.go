package jdbc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/client/database"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/retry"
)

// shape writes the rows of one result as events.
type shape struct {
	db       *database.Database
	names    []string
	openings [][]byte // what stands before each value
	tracking int      // -1 for none
	keys     []int
	dateKind database.Kind // as which a date is written

	payload  []byte
	values   [][]byte // of the last row, within payload
	identity []byte
}

func (s *source) newShape(columns []database.Column) (_ *shape, err error) {
	h := &shape{db: s.db, tracking: -1, dateKind: database.Date, values: make([][]byte, len(columns))}
	if s.DatesAsTimes {
		h.dateKind = database.Instant
	}
	for i, column := range columns {
		name := column.Name
		if s.LowercaseColumnNames {
			name = strings.ToLower(name)
		}
		if slices.Contains(h.names, name) {
			return nil, retry.Misconfigured(fmt.Errorf("two columns are named %q in lower case; rename one with AS", name))
		}
		h.names = append(h.names, name)
		h.openings = append(h.openings, append(event.AppendQuoted([]byte{"{,"[min(i, 1)]}, name), ':'))
	}
	for _, name := range s.KeyColumns {
		key, err := h.find("KEY_COLUMNS", name)
		if err != nil {
			return nil, err
		}
		h.keys = append(h.keys, key)
	}
	if s.TrackingColumn != "" {
		h.tracking, err = h.find("TRACKING_COLUMN", s.TrackingColumn)
		if h.keys != nil {
			h.keys = append(h.keys, h.tracking)
		}
	}
	return h, err
}

func (h *shape) find(option, name string) (int, error) {
	i := slices.Index(h.names, name)
	if i < 0 {
		i = slices.IndexFunc(h.names, func(column string) bool { return strings.EqualFold(column, name) })
	}
	if i < 0 {
		return i, retry.Misconfigured(fmt.Errorf("%s: the result has no column %s; it has %s", option, name, strings.Join(h.names, ", ")))
	}
	return i, nil
}

// write fills payload and values.
func (h *shape) write(row database.Row) {
	h.payload = h.payload[:0]
	for i, value := range row.Values {
		h.payload = append(h.payload, h.openings[i]...)
		start, kind := len(h.payload), row.Columns[i].Kind
		if kind == database.Date {
			kind = h.dateKind
		}
		h.payload = h.db.AppendJSON(h.payload, kind, value)
		h.values[i] = h.payload[start:]
	}
	if len(h.payload) == 0 {
		h.payload = append(h.payload, '{')
	}
	h.payload = append(h.payload, '}')
}

// identify returns what makes the last row a repeat. Stored checkpoints depend on it.
func (h *shape) identify() []byte {
	h.identity = h.identity[:0]
	for i, value := range h.values {
		if h.keys == nil || slices.Contains(h.keys, i) {
			h.identity = append(append(h.identity, value...), ',')
		}
	}
	return h.identity
}
