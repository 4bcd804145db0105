package jdbc

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/client/database"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/retry"
)

type tableSettings struct {
	Table   tableName              `desc:"The table, or schema.table, written as the database lists it and without quotes."`
	Columns config.Mapping[string] `desc:"Each column and its field, or a list of those that have one name. Without it, every field goes to the column of its name."`
	Keys    config.List[string]    `desc:"The columns of a primary or unique key. With them, a row updates the one that has the same key."`
}

func (s tableSettings) check() error {
	var errs config.Checks
	var names []string
	for _, column := range s.Columns {
		errs.WrongIf(slices.Contains(names, column.Key), "COLUMNS", "%s is named twice", column.Key)
		names = append(names, column.Key)
	}
	for _, key := range s.Keys {
		errs.WrongIf(names != nil && !slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, key) }), "KEYS", "%s is not among the columns", key)
	}
	return errors.Join(errs...)
}

// tableName is split at its dots before it is filled, so that no event can name another schema.
type tableName []event.Template

func (n *tableName) UnmarshalText(text []byte) error {
	parts := regexp.MustCompile(`(?:[%#]\{[^}]*\}|[^.])+`).FindAllString(string(text), -1)
	if strings.Join(parts, ".") != string(text) || len(parts) > 3 {
		return fmt.Errorf("%q is not of the form table or schema.table", text)
	}
	*n = make(tableName, len(parts))
	var errs []error
	for i, part := range parts {
		errs = append(errs, (*n)[i].UnmarshalText([]byte(part)))
	}
	return errors.Join(errs...)
}

func (tableName) Syntax() string { return "template" }

func (n tableName) constant() (name []string, isConstant bool) {
	for _, part := range n {
		if !part.IsConstant() {
			return nil, false
		}
		name = append(name, part.String())
	}
	return name, name != nil
}

func (n tableName) of(e *event.Event) (name []string, err error) {
	name = make([]string, len(n))
	for i := 0; i < len(n) && err == nil; i++ {
		name[i], err = n[i].Resolve(e, nil)
	}
	return name, err
}

// layout says which field goes to which column of one table, or else why there is no such table.
type layout struct {
	table   *database.Table
	fields  config.Map[int, event.Ref] // none if all go by their names
	missing error
}

// layoutFor attributes a missing table to the event only if the event has named it.
func (s *sink) layoutFor(ctx context.Context, e *event.Event, known map[string]*layout) (*layout, error) {
	name, unresolved := s.Table.of(e)
	if unresolved != nil {
		return &layout{missing: fmt.Errorf("TABLE: %w", unresolved)}, nil
	}
	key := strings.Join(name, "\x00")
	if known[key] != nil {
		return known[key], nil
	}
	l, err := s.lookUp(ctx, name)
	if _, isConstant := s.Table.constant(); !isConstant && errors.Is(err, database.ErrNoTable) {
		l, err = &layout{missing: err}, nil
	}
	known[key] = l
	return l, err
}

func (s *sink) lookUp(ctx context.Context, name []string) (*layout, error) {
	table, err := s.db.Table(ctx, name, s.Keys)
	if err != nil {
		return nil, err
	}
	l := &layout{table: table}
	for _, named := range s.Columns {
		column, err := table.Find(named.Key)
		if err != nil {
			return nil, retry.Misconfigured(fmt.Errorf("COLUMNS: %w", err))
		}
		l.fields = append(l.fields, config.Pair[int, event.Ref]{Key: column, Value: named.Value})
	}
	return l, nil
}

func (l *layout) record(e *event.Event) (*database.Record, error) {
	if l.missing != nil {
		return nil, l.missing
	}
	r := l.table.NewRecord()
	if l.fields == nil {
		for name, v := range e.Root().Fields() {
			column, err := l.table.Find(name)
			if err != nil {
				return nil, fmt.Errorf("%w; to leave fields out, set COLUMNS", err)
			} else if err := r.Set(column, e, v); err != nil {
				return nil, err
			}
		}
		return r, r.Check()
	}
	hasOwn := false // as text that was never parsed has not, though it has a @timestamp
	for _, field := range l.fields {
		if v := e.Get(field.Value); v != nil {
			if err := r.Set(field.Key, e, v); err != nil {
				return nil, err
			}
			hasOwn = hasOwn || e.Stored(field.Value) != nil
		}
	}
	if !hasOwn {
		return nil, errors.New("the event has none of the fields in COLUMNS")
	}
	return r, r.Check()
}
