// Package hbase is the sink that writes rows through HBase's REST gateway.
package hbase

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/bulk"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the sink's definition.
var Node = node.DefineSink(node.Info{
	Name:    "hbase",
	Summary: "Writes each event as a row of an HBase table, through the REST gateway.",
}, build)

type settings struct {
	Endpoint httpclient.Endpoint           `required:"true" desc:"The REST gateway, such as http://hbase:8080."`
	Table    string                        `required:"true" desc:"The table, which must exist. It may start with its namespace and a colon."`
	RowKey   event.Template                `required:"true" desc:"The row's key, such as %{device}-%{time}."`
	Columns  config.Map[string, event.Ref] `required:"true" desc:"Each column, as family:qualifier, and the field that fills it."`
	httpclient.Settings
}

type sink struct {
	settings
	client *httpclient.Client
	sender bulk.Sender[*row]
}

func build(s settings, setup *node.Setup) (node.Sink, error) {
	client, err := s.NewClient(s.Endpoint.String(), setup.MaxRecordBytes, setup)
	errs := config.Checks{err}
	errs.WrongIf(s.Table != "" && !regexp.MustCompile(`^([\pL\pN_]+:)?[\pL\pN_][\pL\pN_.-]*$`).MatchString(s.Table), "TABLE", "%q is no table's name", s.Table)
	errs.WrongIf(s.RowKey.String() != "" && s.RowKey.IsConstant(), "ROW_KEY", "holds no field, so all events would overwrite one row; write %%{%s}", s.RowKey)
	for _, column := range s.Columns {
		errs.WrongIf(strings.Index(column.Key, ":") < 1, "COLUMNS", "%q is not family:qualifier", column.Key)
	}
	return &sink{s, client, bulk.Sender[*row]{MaxBytes: 2 << 20}}, errors.Join(errs...)
}

func (s *sink) Write(ctx context.Context, batch *node.Delivery) error {
	rows := bulk.Collect(batch, batch.Parsed, s.rowOf)
	outage := s.sender.Send(ctx, rows, func(rows []*row) error { return s.put(ctx, rows) })
	bulk.Report(batch, rows)
	return outage // all are then written again, since a retry of some could overwrite a later row
}

var _ node.Previewer = (*sink)(nil)

func (s *sink) Preview(e *event.Event) (node.Preview, error) {
	r, err := s.rowOf(e)
	if err != nil {
		return nil, err
	}
	return node.Preview{"row_key": string(r.Key)}, nil
}

func (s *sink) rowOf(e *event.Event) (*row, error) {
	key, err := s.RowKey.Resolve(e, func(text string) string { return text }) // so an empty field has no value
	if err != nil {
		return nil, fmt.Errorf("ROW_KEY: %w", err)
	} else if len(key) > math.MaxInt16 {
		return nil, fmt.Errorf("ROW_KEY: it has %d bytes, and HBase takes %d", len(key), math.MaxInt16)
	}
	r, hasAny := &row{Item: bulk.Item{Size: len(key)}, Key: []byte(key)}, false
	for _, column := range s.Columns {
		value, text := e.Get(column.Value), ""
		hasAny = hasAny || value != nil
		if value.Kind() > event.Null {
			text = value.Text()
		}
		r.Cells = append(r.Cells, cell{[]byte(column.Key), []byte(text)})
		r.Size += len(column.Key) + len(text)
	}
	if !hasAny {
		return nil, errors.New("COLUMNS: the event has none of these fields")
	}
	return r, nil
}
