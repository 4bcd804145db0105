package database

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
)

// ParameterSettings are the options of a statement whose parameters come from events.
type ParameterSettings struct {
	Parameters config.Map[string, parameterValue] `desc:"The field for each :name in STATEMENT, or a text with %{field} placeholders. Any other :name reads the field of that name."`
	Types      config.Map[string, parameterType]  `desc:"The parameters that are a timestamp, timestamptz, date, json, binary (from base64), integer or text."`
	Optional   config.List[string]                `desc:"The parameters that are NULL if their field is absent."`
}

// parameterValue is a field, or else a text with placeholders.
type parameterValue struct {
	field    event.Ref
	template event.Template
}

func (p *parameterValue) UnmarshalText(text []byte) error {
	if strings.Contains(string(text), "%{") {
		return p.template.UnmarshalText(text)
	}
	return p.field.UnmarshalText(text)
}

func (parameterValue) Syntax() string { return "field or template" }

type parameterType struct {
	kind Kind
}

func (p *parameterType) UnmarshalText(text []byte) error {
	kinds := map[string]Kind{"timestamp": LocalTime, "timestamptz": Instant, "date": Date, "json": JSON, "binary": Binary, "integer": whole, "text": Text}
	var ok bool
	p.kind, ok = kinds[strings.ToLower(string(text))]
	if !ok {
		return fmt.Errorf("%q is not one of %s", text, strings.Join(slices.Sorted(maps.Keys(kinds)), ", "))
	}
	return nil
}

func (parameterType) Syntax() string { return "type" }

// Binding is a statement, and where in an event its parameters are.
type Binding struct {
	*Statement
	db      *Database
	sources map[string]*source
}

// source is a parameterValue, or else the variable of the parameter's name.
type source struct {
	parameterValue
	kind       Kind
	isOptional bool
}

// NewBinding reads a STATEMENT with :name for fields and #{name} for variables. Its errors name the settings.
func (s ParameterSettings) NewBinding(d *Database, text string) (*Binding, error) {
	b := &Binding{db: d, sources: map[string]*source{}}
	var err error
	if b.Statement, err = d.parse(text, parameterIn); err != nil {
		return nil, config.Wrong("STATEMENT", err)
	}
	// Parsing takes off the last semicolon, which a MERGE and a block of PL/SQL need.
	if d.dialect == &sqlServer && b.writes || d.dialect == &oracle && strings.HasSuffix(strings.ToUpper(b.text), "END") && !b.OnlyReads() && strings.Contains(b.text, ";") {
		b.text += ";"
	}
	for _, name := range b.Parameters {
		b.sources[name] = &source{kind: Untyped}
		if name[0] != '#' {
			b.sources[name].field, _ = event.ParseRef(name) // a word is always one
		}
	}
	var errs []error
	named := func(option, name string) *source {
		if found := b.sources[strings.TrimPrefix(name, ":")]; found != nil {
			return found
		}
		errs = append(errs, config.Wrongf(option, "the statement has no :%s%s", name, config.Suggest(name, b.Parameters)))
		return &source{}
	}
	for _, p := range s.Parameters {
		named("PARAMETERS", p.Key).parameterValue = p.Value
	}
	for _, p := range s.Types {
		named("TYPES", p.Key).kind = p.Value.kind
	}
	for _, name := range s.Optional {
		named("OPTIONAL", name).isOptional = true
	}
	return b, errors.Join(errs...)
}

// parameterIn names :id "id", and #{site} as it is written.
func parameterIn(token string) (string, error) {
	for at := range len(token) {
		switch placeholder := leadingPlaceholder(token[at:]); {
		case placeholder == token && token[0] == '#':
			return token, nil
		case placeholder != "":
			return "", fmt.Errorf("%s would not be filled: write a field as :name and a variable as #{name}, outside quotes", placeholder)
		}
	}
	if name, ok := strings.CutPrefix(token, ":"); ok && event.IsVariableName(name) {
		return name, nil
	}
	return "", nil
}

// leadingPlaceholder returns the %{field} or #{variable} that a text starts with, or "".
func leadingPlaceholder(text string) string {
	if !strings.HasPrefix(text, "%{") && !strings.HasPrefix(text, "#{") {
		return ""
	}
	end := 2 + wordLength(text[2:], "[]@.-")
	if !strings.HasPrefix(text[end:], "}") || !event.IsVariableName(text[2:end]) && (text[0] == '#' || !strings.ContainsAny(text[2:end], "[@")) {
		return ""
	}
	return text[:end+1]
}

// Check has the database read the statement without running it. The drivers of SQL Server and Oracle only connect.
func (b *Binding) Check(ctx context.Context) error {
	if b.db.dialect == &sqlite { // whose driver prepares nothing
		_, err := b.db.run(ctx, "EXPLAIN "+b.text, Query{Statement: b.Statement}, func(Row) error { return nil })
		return err
	}
	pool, err := b.db.Pool(ctx)
	if err != nil {
		return err
	}
	prepared, err := pool.PrepareContext(ctx, b.text)
	if err == nil {
		err = prepared.Close()
	}
	return b.db.describeError(err)
}

// Query takes the parameters from an event. The result outlives that event.
func (b *Binding) Query(e *event.Event) (Query, error) {
	q := Query{Statement: b.Statement, Arguments: make(map[string]driver.Value, len(b.sources))}
	for _, name := range b.Parameters {
		from := b.sources[name]
		v, label := from.value(e, name)
		if v == nil && !from.isOptional {
			return q, fmt.Errorf("the event has no %s; if that may be NULL, list its parameter in OPTIONAL", label)
		}
		var err error
		if q.Arguments[name], err = b.db.bind(e, v, from.kind); err != nil {
			return q, fmt.Errorf("%s: %w", label, err)
		}
	}
	return q, nil
}

// Key returns a text that is the same for events with the same parameters.
func (b *Binding) Key(e *event.Event) string {
	return e.Build(func(dst []byte) []byte {
		for _, name := range b.Parameters {
			v, _ := b.sources[name].value(e, name)
			dst = append(v.AppendJSON(dst), ',')
		}
		return dst
	})
}

// value returns nil if the event lacks it, and the name for it in an error.
func (s *source) value(e *event.Event, name string) (v *event.Value, label string) {
	switch {
	case !s.field.IsZero():
		return e.Get(s.field), s.field.String()
	case s.template.String() == "":
		return e.Variable(name[2 : len(name)-1]), name
	}
	if text, err := s.template.Resolve(e, nil); err == nil {
		v = e.NewString(text)
	}
	return v, s.template.String()
}
