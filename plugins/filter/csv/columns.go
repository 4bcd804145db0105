package csvfilter

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/csv"
)

type column struct {
	name string
	path event.Ref // set only for a name that is a reference, such as [a][b]
	kind csv.Type
}

var generatedName = regexp.MustCompile(`^column[1-9]\d*$`)

func (f *filter) readColumns() (err error) {
	names := slices.Clone(f.Columns)
	f.types = map[string]csv.Type{}
	for _, entry := range f.Schema {
		if len(f.Columns) == 0 {
			names = append(names, entry.Key)
		}
	}
	readTypes := func(option string, types config.Map[string, csv.Type]) {
		for _, entry := range types {
			f.types[entry.Key] = entry.Value
			if !slices.Contains(names, entry.Key) && !generatedName.MatchString(entry.Key) {
				err = errors.Join(err, config.Wrongf(option, "there is no column %q%s", entry.Key, config.Suggest(entry.Key, names)))
			}
		}
	}
	readTypes("SCHEMA", f.Schema)
	readTypes("CONVERT", f.Convert)
	for _, name := range names {
		c := column{name: name, kind: f.types[name]}
		if path, notPath := event.ParseRef(name); notPath == nil && name[0] == '[' {
			c.path = f.Target.Join(path)
		}
		f.columns = append(f.columns, c)
	}
	return err
}

func (f *filter) unnamed(e *event.Event, i int) column {
	name := e.Build(func(dst []byte) []byte { return strconv.AppendInt(append(dst, "column"...), int64(i+1), 10) })
	return column{name: name, kind: f.types[name]}
}

func (c *column) stored(e *event.Event, parent *event.Value) *event.Value {
	if c.path.IsZero() {
		return parent.Field(c.name)
	}
	return e.Stored(c.path)
}

func (f *filter) set(e *event.Event, parent *event.Value, c *column, field csv.Field) (misfit error) {
	v := e.NewNull()
	isMissing := field.IsNull() || !c.kind.IsString() && f.IsMissing(field.Span)
	if !isMissing {
		v, misfit = c.kind.Value(e.Arena, f.dialect.Text(e.Arena, field))
	}
	if !c.path.IsZero() {
		return cmp.Or(e.Set(c.path, v), misfit)
	}
	parent.Put(c.name, v)
	return misfit
}
