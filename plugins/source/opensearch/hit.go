package opensearch

import (
	"fmt"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// send sends a page. The position stays at its last value, which the next page may share.
func (s *source) send(hits *event.Value, out *node.Output) error {
	messages, after := make([]event.Message, hits.Len()), s.read
	for i, hit := range hits.Elements() {
		messages[i] = s.messageOf(hit)
		place := hit.Field("_index").Text() + "/" + hit.Field("_routing").Text() + "/" + hit.Field("_id").Text()
		messages[i].ID = event.NewID(place).Extend(s.read.Pass)
		if s.order != "" {
			after.From = integer(hit.Field("sort").At(0))
			messages[i].ID = messages[i].ID.Extend(uint64(after.From))
		}
	}
	if err := out.Send(messages...); err != nil {
		return err
	}
	return s.moveTo(after, out)
}

func (s *source) messageOf(hit *event.Value) event.Message {
	e := s.event
	_ = e.Reset(&event.Message{}) // an empty one is within the limits
	e.SetPayload(e.NewObject())
	switch document := hit.Field("_source"); {
	case document == nil:
	case s.Target.IsZero():
		e.SetPayload(document)
	default:
		s.set(s.Target, document)
	}
	for _, name := range s.DocinfoFields {
		if value := hit.Field(name); value != nil && s.Docinfo {
			s.set(s.DocinfoTarget.Join(event.Path(name)), value)
		}
	}
	m := e.Message()
	m.SourceTags = m.Tags // so that they outlast the common options
	return m
}

func (s *source) set(field event.Ref, value *event.Value) {
	if err := s.event.Set(field, value); err != nil {
		s.event.Fail("_elasticsearch_input_failure")
		s.event.SetError(fmt.Sprintf("%s: %s", field, err))
	}
}
