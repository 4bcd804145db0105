package ruby

import (
	"errors"
	"strconv"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/timefmt"
	"github.com/numastash/numastash/pkg/node"
)

// runOnEvents is the kind of frame that has a [request] for each event. [filter.apply] takes the answers.
const runOnEvents byte = 'R'

const metadataKey = "@metadata"

// request has five parts, each ended by a zero byte: the step, the event time, the id, the fields and the metadata.
// The last two are JSON objects with each field on a line of its own, so that Ruby parses only those that the code asks for.
func request(step int, e *event.Event) []byte {
	return e.BuildBytes(func(dst []byte) []byte {
		dst = append(strconv.AppendInt(dst, int64(step), 10), 0)
		dst = append(timefmt.AppendISO(dst, e.EventTime()), 0)
		if !e.ID().IsZero() {
			dst = e.ID().AppendHex(dst)
		}
		dst = appendLines(append(dst, 0), e.Root())
		return append(appendLines(append(dst, 0), visibleMetadata(e)), 0)
	})
}

func appendLines(dst []byte, object *event.Value) []byte {
	separator := "\n"
	dst = append(dst, '{')
	for key, value := range object.Fields() {
		if key == metadataKey {
			continue
		}
		dst = append(event.AppendQuoted(append(dst, separator...), key), ':')
		dst, separator = appendJSON(dst, value), ",\n"
	}
	return append(dst, " \n}"...) // the space stands where other lines have a comma
}

// appendJSON writes each string anew. One as it came may have half of a surrogate pair, which Ruby's parser garbles.
func appendJSON(dst []byte, v *event.Value) []byte {
	var brackets string
	switch v.Kind() {
	case event.String:
		return event.AppendQuoted(dst, v.Text())
	case event.Array:
		brackets = "[]"
	case event.Object:
		brackets = "{}"
	default:
		return v.AppendJSON(dst)
	}
	dst = append(dst, brackets[0])
	separator := ""
	for key, member := range v.Members() {
		dst, separator = append(dst, separator...), ","
		if v.Kind() == event.Object {
			dst = append(event.AppendQuoted(dst, key), ':')
		}
		dst = appendJSON(dst, member)
	}
	return append(dst, brackets[1])
}

// visibleMetadata is ours, over any that the payload has.
func visibleMetadata(e *event.Event) *event.Value {
	inPayload := e.Root().Field(metadataKey)
	if inPayload.Kind() != event.Object {
		return e.Metadata()
	}
	all := e.Clone(inPayload)
	for key, value := range e.Metadata().Fields() {
		all.Put(key, value)
	}
	return all
}

// apply takes a reply, which has these keys:
//
//	events     what has become of each event that goes on: see [change]
//	cancelled  whether the event itself is not the first of them
//	reason     for an exception, with its message
//	spelt      whether bytes that are not UTF-8 were written as text
//
// The usual reply is shorter: an array with only the fields that were read or written.
func (f *filter) apply(e *event.Event, reply *event.Value, wasUTF8 bool) (err error) {
	if reply.Kind() == event.Array {
		if changeFields(e, reply.At(0), nil) && !wasUTF8 {
			e.FailCharset("ruby")
		}
		return nil
	}
	events, isCancelled := reply.Field("events"), reply.Field("cancelled").IsTrue()
	if events.Len() == 0 {
		e.Drop()
	}
	for _, changes := range events.Elements() {
		out := e
		if isCancelled || events.Len() > 1 {
			if out, err = derive(e, changes.Field("isNew").IsTrue()); err != nil {
				return err
			}
		}
		if hasChanged := change(out, changes); hasChanged && !wasUTF8 || reply.Field("spelt").IsTrue() {
			out.FailCharset("ruby")
		}
	}
	if isCancelled {
		return node.ErrSkip // the common options are for the event itself
	}
	reason := reply.Field("reason")
	if reason == nil {
		return nil
	}
	if f.TagWithExceptionMessage {
		e.AddTag(f.TagOnException + ": " + reply.Field("message").Text())
	}
	return errors.New(reason.Text())
}

func derive(e *event.Event, isNew bool) (*event.Event, error) {
	if !isNew {
		return e.Derive(nil)
	}
	out, err := e.Derive(e.NewObject())
	if err != nil {
		return nil, err
	}
	out.Metadata().DeleteFunc(func(key string) bool { return key != node.UnparsedKey })
	for _, tag := range e.Root().Field("tags").Elements() {
		out.RemoveTag(tag.Text())
	}
	return out, nil
}
