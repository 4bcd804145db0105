package api

import (
	"bytes"
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"sync"

	"github.com/antchfx/xmlquery"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/xmldoc"
	"github.com/numastash/numastash/pkg/kit/bulk"
	"github.com/numastash/numastash/pkg/kit/webapi"
	"github.com/numastash/numastash/pkg/lang/jsonselect"
)

func reject(reason error) error {
	return bulk.Refused(fmt.Errorf("the event is refused: %w", reason))
}

// classify returns nil for a reply that says that the event is stored.
func (s *sink) classify(request httpclient.Request, reply *httpclient.Reply) error {
	jsonRoot, xmlRoot := s.parse(reply)
	var fault *webapi.Fault
	if xmlRoot != nil && reply.Status != http.StatusUnauthorized && reply.Status != http.StatusForbidden {
		fault = webapi.FaultIn(xmlRoot)
	}
	if reply.Status >= http.StatusBadRequest {
		if refusal := s.client.Refusal(reply); refusal.Wait > 0 {
			return refusal
		}
	}
	switch {
	case fault != nil && fault.IsOfMessage():
		return reject(fault)
	case fault != nil:
		return fault
	case slices.Contains(s.RejectStatuses, reply.Status) && !isAboutCredentials(request, reply):
		return reject(s.client.Refusal(reply))
	case reply.Status/100 != 2:
		return s.client.Refusal(reply)
	case s.Success.IsSet() && !s.succeeds(jsonRoot, xmlRoot):
		return fmt.Errorf("%s does not hold for the reply: %s", s.setup.Name("SUCCESS"), s.client.Quote(reply.Body))
	case !s.Success.IsSet() && reply.Status != http.StatusCreated && reportsFailure(request, jsonRoot):
		return fmt.Errorf("the reply reports a failure (if it is none, set %s): %s", s.setup.Name("SUCCESS"), s.client.Quote(reply.Body))
	}
	return nil
}

// reportsFailure leaves out the fields of a reply that echoes the whole request. One equal field shows no echo,
// since a service's own failure may have the same text as the event's.
func reportsFailure(request httpclient.Request, reply *event.Value) bool {
	if !webapi.ReportsFailure(reply) {
		return false
	}
	var sent, answered map[string]any
	if json.Unmarshal(request.Body, &sent) != nil || json.Unmarshal(reply.AppendJSON(nil), &answered) != nil || len(sent) < 2 {
		return true
	}
	for name, value := range sent {
		if !reflect.DeepEqual(answered[name], value) {
			return true
		}
		reply.Delete(name)
	}
	return webapi.ReportsFailure(reply)
}

var refusedCredentials = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)authenticat|authori[sz]|credential|api.?key|access.?(key|token|denied)|invalid.?(token|client|grant)|expired.?token|token.{0,5}(invalid|expired)`)
})

// isAboutCredentials knows the services that answer 400 in place of 401. Words of the event's own, which a reply may echo, do not count.
func isAboutCredentials(request httpclient.Request, reply *httpclient.Reply) bool {
	return reply.Status == http.StatusBadRequest && slices.ContainsFunc(refusedCredentials().FindAll(reply.Body, 10), func(words []byte) bool {
		return !bytes.Contains(request.Body, words)
	})
}

// parse returns nothing for a body that is neither JSON nor XML, whose status alone then counts.
func (s *sink) parse(reply *httpclient.Reply) (*event.Value, *xmlquery.Node) {
	_, parameters, _ := mime.ParseMediaType(reply.Header.Get("Content-Type"))
	text, _ := xmldoc.Decode(reply.Body, parameters["charset"])
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("<")) {
		root, _ := event.NewArena(s.setup.Limits).ParseBytes(text)
		return root, nil
	}
	document, err := xmldoc.Parse(text, s.setup.Limits)
	if err != nil {
		return nil, nil
	}
	xmldoc.DropPrefixes(document)
	return nil, document
}

func (s *sink) succeeds(jsonRoot *event.Value, xmlRoot *xmlquery.Node) bool {
	if s.Success.JSON != nil {
		return jsonRoot != nil && s.Success.HoldsInJSON(&jsonselect.Document{Root: jsonRoot})
	}
	if xmlRoot == nil {
		return false
	}
	s.xpath.Lock()
	defer s.xpath.Unlock()
	document := xmldoc.NewNavigator(xmlRoot, s.RequestTimeout)
	return s.Success.HoldsInXML(document) && !document.TimedOut()
}
