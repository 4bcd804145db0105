// Package parquet is the reducer that turns JSON or XML into Parquet payloads.
package parquet

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/parquet"
	"github.com/numastash/numastash/pkg/format/xmldoc"
	"github.com/numastash/numastash/pkg/lang/convert"
	"github.com/numastash/numastash/pkg/lang/timefmt"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the reducer's definition.
var Node = node.DefineReducer(node.Info{
	Name:         "parquet",
	Summary:      "Turns a window's JSON or XML into payloads that are Parquet files.",
	WholePayload: true,
}, build)

type settings struct {
	Schema          parquet.Schema `required:"true" desc:"The fields to write, in order, each with its type: string, integer, long, float, double, boolean, timestamp, timestamp(9), date, time, decimal(p,s) or json."`
	Format          string         `default:"json" oneof:"json,xml" desc:"What the payloads are."`
	Compression     string         `default:"snappy" oneof:"snappy,gzip,zstd,lz4_raw,brotli,uncompressed,none" desc:"How the pages are compressed."`
	DateFormat      string         `desc:"The format of the values for columns of the type date, as the date filter takes it."`
	TimeFormat      string         `desc:"The format of the values for columns of the type time."`
	TimestampFormat string         `desc:"The format of the values for columns of the types timestamp and timestamp(9)."`
	Timezone        timefmt.Zone   `default:"UTC" desc:"The zone of a timestamp that gives none."`
	Size            int            `default:"16777216" min:"1" desc:"The most bytes in one result. It ends sooner where it would not fit a Pipeline's buffer."`
	Round           bool           `desc:"Whether a number with more digits than its column holds is rounded, and a time cut to microseconds. If not, the event is a failure."`
	convert.Missing
}

type reducer struct {
	settings
	layout codec.Layout
	clocks []clock
	fit    parquet.Fit
}

func build(s settings, setup *node.Setup) (node.Reducer, error) {
	r := &reducer{settings: s, fit: parquet.Fit{Missing: s.Missing, Rounds: s.Round}}
	var schemaErr, formatErr error
	if s.Schema.Map != nil {
		r.layout.Container, schemaErr = s.Schema.File(s.Compression)
		r.clocks, formatErr = s.newClocks(setup)
	}
	return node.Holding(r), errors.Join(config.Wrong("SCHEMA", schemaErr), formatErr)
}

func (r *reducer) Reduce(_ context.Context, table *node.Table, out *node.Results) error {
	var rows [][]byte
	size, pending := out.Within(r.Size), 0
	for i, e := range table.Events {
		more, err := r.rowsOf(e)
		if err != nil {
			table.Reject(i, err)
			continue
		}
		for _, row := range more {
			pending += len(row)
			if pending > size && len(rows) > 0 {
				if err := r.emit(rows, size, out); err != nil {
					return err
				}
				rows, pending = nil, len(row)
			}
			rows = append(rows, row)
		}
	}
	if len(rows) == 0 {
		return nil
	}
	return r.emit(rows, size, out)
}

// emit halves the rows where they make too large a file, which only writing it can tell.
func (r *reducer) emit(rows [][]byte, size int, out *node.Results) error {
	file, err := r.layout.File(bytes.Join(rows, nil))
	if err != nil {
		return err
	}
	if len(file) <= size || len(rows) == 1 {
		return out.Emit(out.Raw(file))
	}
	if err := r.emit(rows[:len(rows)/2], size, out); err != nil {
		return err
	}
	return r.emit(rows[len(rows)/2:], size, out)
}

var xmlShape = xmldoc.Shape{AttributePrefix: "@", TextName: "#text", ReadsNil: true, Empty: xmldoc.EmptyOmitted}

// rowsOf gives a row for an object, and one for each element of an array. It changes the event.
func (r *reducer) rowsOf(e *event.Event) (rows [][]byte, err error) {
	records, err := r.read(e)
	if err != nil {
		return nil, err
	}
	if records.Kind() != event.Array {
		records = e.NewArray(records)
	}
	for _, record := range records.Elements() {
		if record.Kind() != event.Object {
			return nil, fmt.Errorf("a row must be an object, not %s", record.Kind())
		}
		e.SetPayload(record)
		for _, c := range r.clocks {
			if err := c.standardize(e, &r.Missing); err != nil {
				return nil, err
			}
		}
		row, err := r.Schema.AppendRow(nil, e, &r.fit)
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func (r *reducer) read(e *event.Event) (*event.Value, error) {
	if r.Format == "json" {
		v, err := e.Payload()
		if err != nil {
			return nil, fmt.Errorf("the payload is %w", err)
		}
		return v, nil
	}
	text, err := xmldoc.Payload(e)
	if err != nil {
		return nil, err
	}
	return xmlShape.Read(e.Arena, text, true)
}
