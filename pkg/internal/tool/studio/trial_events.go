package studio

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/internal/tool/trace"
)

const eventsPerPage = 100

type eventList struct {
	Total  int        `json:"total"`
	Events []eventRow `json:"events"`
}

type eventRow struct {
	Index int `json:"index"`
	// Number is 0 for a window's result.
	Number  int      `json:"number"`
	Start   string   `json:"start"` // of its payload
	Outcome string   `json:"outcome"`
	Ends    []string `json:"ends,omitempty"`
}

// listEvents gives a page of the events that came to a place and hold a text. Both may be empty.
func (s *Studio) listEvents(r *http.Request) (eventList, error) {
	list := eventList{Events: []eventRow{}}
	t, err := s.trials.find(r)
	if err != nil {
		return list, err
	}
	offset, _ := strconv.Atoi(r.FormValue("offset")) // without one, it is the first page
	wanted := strings.ToLower(r.FormValue("text"))
	quoted := event.AppendQuoted(nil, wanted) // as it stands in JSON
	escaped := string(quoted[1 : len(quoted)-1])
	holdsWanted := func(payload string) bool {
		payload = strings.ToLower(payload)
		return strings.Contains(payload, wanted) || strings.Contains(payload, escaped)
	}
	for _, index := range t.indexesAt(r.FormValue("place")) {
		e := t.events[index]
		if wanted != "" && !holdsWanted(e.Payload) {
			continue
		}
		if list.Total >= offset && len(list.Events) < eventsPerPage {
			list.Events = append(list.Events, eventRow{Index: index, Number: e.Number, Start: fmt.Sprintf("%.300s", lineOf(e.Payload)), Outcome: e.outcome, Ends: e.ends})
		}
		list.Total++
	}
	return list, nil
}

// lineOf returns the line that a source has wrapped, or else the whole payload.
func lineOf(payload string) string {
	fields, err := event.NewArena(event.DefaultLimits).Parse(payload)
	if err == nil && fields.Len() == 1 && fields.Field("message").Kind() == event.String {
		return fields.Field("message").Text()
	}
	return payload
}

func (t *trial) indexesAt(key string) (indexes []int) {
	for at, c := range t.counts {
		if text, _ := at.MarshalText(); string(text) == key {
			return c.traces
		}
	}
	for index := 0; key == "" && index < len(t.events); index++ {
		indexes = append(indexes, index)
	}
	return indexes
}

// findEvent returns the trial and the trace that a request's path names.
func (s *Studio) findEvent(r *http.Request) (*trial, *trace.Trace, error) {
	t, err := s.trials.find(r)
	if err != nil {
		return nil, nil, err
	}
	index, err := strconv.Atoi(r.PathValue("index"))
	if err != nil || index < 0 || index >= len(t.events) {
		return nil, nil, refusal{http.StatusNotFound, errors.New("there is no such event")}
	}
	return t, t.events[index].Trace, nil
}

func (s *Studio) showEvent(r *http.Request) (json.RawMessage, error) {
	t, one, err := s.findEvent(r)
	if err != nil {
		return nil, err
	}
	t.showing.Lock()
	defer t.showing.Unlock()
	if one, err = t.withSteps(r.Context(), one); err != nil {
		return nil, err
	}
	hideInDeliveries(one)
	return json.Marshal(one)
}

// deliveriesOf lists what has reached a sink from a visit on.
func deliveriesOf(v *trace.Visit) (all []*trace.Delivery) {
	for _, output := range v.Outputs {
		for _, route := range output.Routes {
			if route.Delivery != nil {
				all = append(all, route.Delivery)
			} else if route.Next != nil {
				all = append(all, deliveriesOf(route.Next)...)
			}
		}
	}
	return all
}
