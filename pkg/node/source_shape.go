package node

import (
	"fmt"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/event"
)

const addFieldFailure = "_addfieldfailure"

var typeField, originalField = event.Path("type"), event.Path("event", "original")

// shape makes an event, in place, of a record that cannot be passed on as it is.
func (o *Output) shape(m *event.Message, input string, record *codec.Record) {
	e, scratch := o.event, o.memory.forPayload(len(m.Payload))
	if record.Form == codec.Text {
		e.ResetText(m)
	} else if err := e.Reset(m); err != nil {
		record.Failure, record.Err = codec.JSONParseFailure, err
	} else if record.Form == codec.Untidy {
		e.Normalize()
	}
	if record.Failure != "" {
		o.markFailure(record.Failure, input, record.Err)
		if record.Failure != event.CharsetFailure && record.Failure != FutureFailure {
			RecordUnparsed(e)
		}
	}
	if o.common.KeepOriginal && record.Failure == "" && record.Form != codec.Payload && e.IsObject() && e.Stored(originalField) == nil {
		_ = e.Set(originalField, e.NewString(event.View(record.Data))) // an event field that is no object stays
	}
	if o.enriches(record) {
		o.enrich(e, scratch)
	}
	if err := o.decorate(e); err != nil {
		o.markFailure(addFieldFailure, input, err)
	}
	e.StoreMessage(m, scratch)
}

func (o *Output) enrich(e *event.Event, scratch *event.Scratch) {
	if o.feed.traits.KeepsNothing {
		e.LayoutScratch = scratch
	}
	o.Enrich(e)
	e.LayoutScratch = nil
}

func (o *Output) enriches(record *codec.Record) bool {
	return o.Enrich != nil && record.Form != codec.Payload
}

// markFailure writes the reason for an unreadable input into the payload too, because no sink writes @metadata.
func (o *Output) markFailure(tag, input string, err error) {
	e := o.event
	if tag == event.SourceFailure {
		report := e.NewObject()
		report.Put("input", e.NewString(input))
		report.Put("error", e.NewString(o.reason(err)))
		e.Root().Put("failure", report)
	}
	if input != "" {
		err = fmt.Errorf("%s: %w", input, err)
	}
	if tag == FutureFailure && !e.IsObject() { // a broker's message may be binary
		e.LabelFailure(tag)
	} else {
		e.Fail(tag)
	}
	e.SetError(o.id + ": " + o.reason(err))
	o.warn("could not read all of an input", err)
}

func (o *Output) decorate(e *event.Event) error {
	if o.common.Type != "" && e.Get(typeField) == nil {
		e.Root().Put("type", e.NewString(o.common.Type))
	}
	err := addFields(e, o.common.AddField)
	for _, tag := range o.common.Tags {
		e.AddTag(tag.Render(e))
	}
	return err
}

// recordIDs gives the records of one input their ids.
type recordIDs struct {
	input  event.ID
	offset int64
	index  uint64 // among the records that end at that offset, such as the rows of a sheet
}

// next takes in the record's bytes too, so that two events differ even where an upstream reuses a position.
func (r *recordIDs) next(record *codec.Record) event.ID {
	if r.input.IsZero() {
		return r.input
	}
	if record.After.Offset != r.offset {
		r.offset, r.index = record.After.Offset, 0
	}
	r.index++
	return r.input.Extend(uint64(r.offset)).Extend(r.index).ExtendBy(record.Data)
}
