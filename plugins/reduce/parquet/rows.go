package parquet

import (
	"fmt"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/xmldoc"
)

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
