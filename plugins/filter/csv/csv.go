// Package csvfilter is the filter that parses a field as one CSV record.
package csvfilter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/csv"
	"github.com/numastash/numastash/pkg/lang/convert"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/edit"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:       "csv",
	Summary:    "Parses a field as one record of CSV.",
	Logstash:   []logstash.Import{{Rewrite: fromLogstash, IsCodec: learnsHeader}},
	Parses:     true,
	FailureTag: "_csvparsefailure",
}, build)

type settings struct {
	Source                  event.Ref                    `default:"message" desc:"The field that holds the record."`
	Target                  event.Ref                    `desc:"The field below which the columns go."`
	Columns                 config.List[string]          `desc:"The columns' names, in order."`
	Separator               string                       `default:"," desc:"What separates the columns: any text, or \\t for a tab."`
	QuoteChar               string                       `default:"\"" desc:"The character that quotes a column. With \\x00 nothing is quoted."`
	BackslashEscapes        bool                         `desc:"Whether a backslash between quotes always escapes a quote or a backslash. If not, it does only in a record that is otherwise malformed."`
	Convert                 config.Map[string, csv.Type] `desc:"Types for some columns: integer, long, float, double, boolean, date, date_time, integer_eu, float_eu or string."`
	LenientConvert          bool                         `desc:"Whether only plain numbers, dates, true and false are converted, and any other text stays with no failure, as in Logstash."`
	Schema                  config.Map[string, csv.Type] `desc:"Every column in order, with its type. If COLUMNS is set too, this only gives types, as CONVERT does."`
	AutogenerateColumnNames bool                         `default:"true" desc:"Whether columns without a name become column1, column2 and so on. If not, they are left out."`
	AutodetectColumnNames   bool                         `desc:"Refused: the csv codec of a source reads each file's header."`
	SkipHeader              bool                         `desc:"Drops a record that is the columns' names."`
	SkipEmptyColumns        bool                         `desc:"Leaves empty columns out."`
	SkipEmptyRows           bool                         `desc:"Passes an empty record on with the tag _csvskippedemptyfield, and not as a failure."`
	Overwrite               bool                         `default:"true" desc:"Whether a column replaces a field that is there. If not, the column is discarded."`
	RemoveSource            bool                         `desc:"Removes the record once it is parsed and converted."`
	convert.Missing
}

type filter struct {
	settings
	dialect *csv.Dialect
	columns []column
	types   map[string]csv.Type
}

func build(s settings, setup *node.Setup) (node.Filter, error) {
	setup.Traits.Tags = node.Tags{"_csvskippedemptyfield"}
	f := &filter{settings: s}
	errs := config.Checks{f.readColumns()}
	quote := strings.TrimPrefix(config.Unescape(s.QuoteChar), "\x00")
	if _, err := csv.NewDialect("\x00", quote); err != nil {
		errs = append(errs, config.Wrong("QUOTE_CHAR", err))
	} else if f.dialect, err = csv.NewDialect(config.Unescape(s.Separator), quote); err != nil {
		errs = append(errs, config.Wrong("SEPARATOR", err))
	} else if s.BackslashEscapes {
		f.dialect = f.dialect.WithBackslashes()
	}
	errs.WrongIf(s.AutodetectColumnNames, "AUTODETECT_COLUMN_NAMES", "a filter cannot know which record is a file's first: set the source's CODEC to csv")
	errs.WrongIf(s.SkipHeader && len(f.columns) == 0, "SKIP_HEADER", "knows a header by its names, so it needs COLUMNS or SCHEMA")
	return f, errors.Join(errs...)
}

func (f *filter) Apply(_ context.Context, e *event.Event) error {
	source := e.Get(f.Source)
	if source.Kind() <= event.Null {
		return node.ErrSkip
	}
	if !source.IsScalar() {
		return fmt.Errorf("%s is %s, not a text", f.Source, source.Kind())
	}
	var buffer [32]csv.Field
	fields, rest, err := f.dialect.SplitLine(buffer[:0], bare(source.Text()))
	switch isEmpty := len(fields) == 1 && fields[0].IsNull(); {
	case err != nil:
		return fmt.Errorf("%s: %w", f.Source, err)
	case rest != "":
		return fmt.Errorf("%s holds more than one record: use the csv codec, or split it first", f.Source)
	case isEmpty && f.SkipEmptyRows:
		e.AddTag("_csvskippedemptyfield")
		return node.ErrSkip
	case isEmpty:
		return fmt.Errorf("%s is empty", f.Source)
	case f.SkipHeader && f.isHeader(e, fields):
		e.Drop()
		return nil
	}
	if len(fields) > len(f.columns) && len(f.columns) > 0 { // any cell may be under another's name
		node.RecordUnparsed(e)
	}
	if err = f.store(e, fields, source); err == nil && f.RemoveSource && e.Stored(f.Source) == source {
		e.Remove(f.Source)
	}
	return err
}

// bare takes off a BOM, and the line ends around a record.
func bare(record string) string {
	if record = strings.TrimPrefix(record, "\uFEFF"); record != "" && min(record[0], record[len(record)-1]) <= '\r' {
		return strings.Trim(record, "\r\n")
	}
	return record
}

func (f *filter) isHeader(e *event.Event, fields []csv.Field) bool {
	return slices.EqualFunc(fields, f.columns, func(field csv.Field, c column) bool {
		return strings.EqualFold(strings.TrimSpace(f.dialect.Text(e.Arena, field)), c.name)
	})
}

func (f *filter) store(e *event.Event, fields []csv.Field, source *event.Value) error {
	// A source that is to be removed stands in nothing's way.
	mayReplace := func(old *event.Value) bool { return f.Overwrite || old == nil || old == source && f.RemoveSource }
	parent := e.Root()
	if !f.Target.IsZero() {
		if parent = e.Stored(f.Target); parent.Kind() != event.Object {
			if !mayReplace(parent) {
				return nil
			}
			parent = e.NewObject()
			if err := e.Set(f.Target, parent); err != nil {
				return err
			}
		}
	}
	if !f.AutogenerateColumnNames {
		fields = fields[:min(len(fields), len(f.columns))]
	}
	var failures edit.Failures
	var unnamed column
	for i := range fields {
		field, c := &fields[i], &unnamed
		if i < len(f.columns) {
			c = &f.columns[i]
		} else {
			unnamed = f.unnamed(e, i)
		}
		if f.SkipEmptyColumns && field.Span == "" || !f.Overwrite && !mayReplace(c.stored(e, parent)) {
			continue
		}
		if err := f.set(e, parent, c, field); err != nil {
			failures.Add("column", c.name, err)
		}
	}
	return failures.Err()
}

func fromLogstash(d *logstash.Draft) {
	if d.TakeBool("autodetect_column_names") && d.Find("columns") == nil { // with columns, Logstash ignores it too
		d.Errorf(d.At, "%s: autodetect_column_names is supported only in the first filter, outside any if, after inputs that read plain lines; else name the columns", d.Title)
	}
	if o := d.Find("convert"); o != nil {
		o.Value = withoutUnknownColumns(d, o.Value.AsHash())
		d.Default("lenient_convert", "true")
	}
}

func withoutUnknownColumns(d *logstash.Draft, types logstash.Value) logstash.Value {
	var columns []logstash.Value
	if o := d.Find("columns"); o != nil {
		columns = append(slices.Clone(o.Value.Items), o.Value)
	}
	types.Entries = slices.DeleteFunc(slices.Clone(types.Entries), func(e logstash.Entry) bool {
		isKnown := generatedName.MatchString(e.Name) || slices.ContainsFunc(columns, func(c logstash.Value) bool { return c.Text == e.Name })
		if !isKnown {
			d.Note(fmt.Sprintf("convert names %q, which is no column, so that is left out", e.Name))
		}
		return !isKnown
	})
	return types
}

func learnsHeader(filter *logstash.Plugin) bool {
	source := cmp.Or(filter.Option("source").Text, "message")
	return filter.Option("autodetect_column_names").Text == "true" && filter.Option("columns").Items == nil && (source == "message" || source == "[message]")
}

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
			if f.LenientConvert {
				entry.Value = entry.Value.Lenient()
			}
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

func (f *filter) set(e *event.Event, parent *event.Value, c *column, field *csv.Field) (misfit error) {
	v := e.NewNull()
	switch {
	case field.IsNull():
	case c.kind.IsString():
		v = e.NewString(f.dialect.Text(e.Arena, *field))
	case !f.IsMissing(field.Span):
		v, misfit = c.kind.Value(e.Arena, f.dialect.Text(e.Arena, *field))
	}
	if !c.path.IsZero() {
		return cmp.Or(e.Set(c.path, v), misfit)
	}
	parent.Put(c.name, v)
	return misfit
}
