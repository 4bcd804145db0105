// Package api is the sink that calls a REST or SOAP service.
package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/bulk"
	"github.com/numastash/numastash/pkg/kit/webapi"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the sink's definition.
var Node = node.DefineSink(node.Info{
	Name:     "api",
	Summary:  "Sends events to a REST or SOAP service, one by one or in batches.",
	Logstash: []logstash.Import{{Name: "http", Renamed: map[string]string{"http_method": "method"}, Destination: "url", Rewrite: fromLogstash}},
}, build)

type settings struct {
	webapi.Call
	Method         string           `default:"post" oneof:"post,put,patch,delete,get" desc:"The method."`
	Success        webapi.Path      `desc:"A path that finds a value in a successful reply and nothing in a failed one, such as $.id. Set it if the service reports failures with status 200."`
	RejectStatuses config.List[int] `default:"[400, 409, 413, 414, 422, 431]" desc:"The statuses that mean that the service will never take the event."`
	Concurrency    int              `default:"1" min:"1" desc:"How many requests may be under way at once. Above 1, events lose their order."`
	batchSettings
	codec.Encoding
}

type sink struct {
	settings
	request *webapi.Request[*event.Event]
	client  *httpclient.Client
	encoder *codec.Encoder // nil if the event is not the body
	sender  bulk.Sender[*call]
	setup   *node.Setup
	xpath   sync.Mutex // SUCCESS serves one goroutine at a time
}

// call is one event's request, or its part of a batch.
type call struct {
	bulk.Item
	httpclient.Request
}

func build(s settings, setup *node.Setup) (node.Sink, error) {
	s.Method = strings.ToUpper(s.Method)
	k := &sink{settings: s, setup: setup}
	k.sender.MaxItems, k.sender.Concurrency = 1, s.Concurrency
	var requestErr, clientErr, statusErr error
	k.request, requestErr = webapi.Compile(s.Method, s.Call, k.compile, setup)
	k.client, clientErr = s.NewClient(k.request.Address, setup.MaxRecordBytes, setup)
	notOfAnEvent := []int{http.StatusUnauthorized, http.StatusProxyAuthRequired, http.StatusRequestTimeout, http.StatusTooManyRequests}
	if slices.ContainsFunc(s.RejectStatuses, func(status int) bool { return status < 400 || status > 500 || slices.Contains(notOfAnEvent, status) }) {
		statusErr = config.Wrongf("REJECT_STATUSES", "takes 400 to 500, but not 401, 407, 408 or 429, which say nothing of an event")
	}
	return k, errors.Join(requestErr, clientErr, statusErr, k.chooseBody(), k.chooseBatch())
}

func (s *sink) chooseBody() error {
	encoder, err := s.setup.Encoder(s.Encoding, codec.ToMessages)
	switch {
	case err != nil:
		return err
	case s.Body == "" && s.Method != http.MethodGet && s.Method != http.MethodDelete:
		s.encoder = encoder
		s.request.Defaults.Set("Content-Type", encoder.Layout.ContentType)
	case s.setup.Given("CODEC"):
		return config.Wrongf("CODEC", "is not used with a BODY, nor with GET or DELETE")
	case s.Body == "" && s.HTTPCompression:
		return config.Wrongf("HTTP_COMPRESSION", "is not used without a body")
	}
	return nil
}

// Connect asks with HEAD, which changes nothing, and which a service need not know.
func (s *sink) Connect(ctx context.Context) error {
	request, err := s.request.Outline()
	if err != nil {
		return err
	}
	request.Method, request.Body = http.MethodHead, nil
	reply, err := s.client.Do(ctx, request)
	if err == nil && (reply.Status == http.StatusUnauthorized || reply.Status == http.StatusProxyAuthRequired || reply.Status >= http.StatusBadGateway) {
		err = s.client.Refusal(reply)
	}
	return err
}

func (s *sink) Write(ctx context.Context, batch *node.Delivery) error {
	calls := bulk.Collect(batch, batch.Events, s.callOf)
	_ = s.sender.Send(ctx, calls, func(some []*call) error {
		request := s.join(some)
		reply, err := s.client.Do(ctx, request)
		if err != nil {
			return err
		}
		return s.classify(request, reply)
	})
	bulk.Report(batch, calls)
	return nil
}

var _ node.Previewer = (*sink)(nil)

func (s *sink) Preview(e *event.Event) (node.Preview, error) {
	c, err := s.callOf(e)
	if err != nil {
		return nil, err
	}
	return node.Preview{"url": c.URL, node.Text: string(c.Body)}, nil
}

func (s *sink) callOf(e *event.Event) (*call, error) {
	request, err := s.request.Fill(e)
	if err == nil && s.encoder != nil {
		request.Body, err = s.encoder.Append(nil, e)
	}
	if err == nil && s.Batch != "" && s.Body != "" {
		request.Body, err = oneLine(request.Body)
	}
	return &call{bulk.Item{Size: len(request.Body) + 1}, request}, err
}

type lookup = webapi.Lookup[*event.Event]

func (s *sink) compile(placeholder string, place webapi.Place) (lookup, error) {
	find, err := s.finder(placeholder, place)
	if err != nil || place != webapi.InPath {
		return find, err
	}
	// Many servers decode %2E before they resolve a path, and an empty step would name the whole collection.
	return func(e *event.Event) (webapi.Value, error) {
		value, err := find(e)
		if err == nil && (value.Text == "" || hasDotStep(value.Text)) {
			err = fmt.Errorf("%s is empty or has . or .. as a step, and so could name another path", placeholder)
		}
		return value, err
	}, nil
}

func hasDotStep(text string) bool {
	for step := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '/' || r == '\\' }) {
		if step == "." || step == ".." {
			return true
		}
	}
	return false
}

func (s *sink) finder(placeholder string, place webapi.Place) (lookup, error) {
	name := webapi.Name(placeholder)
	if placeholder[0] == '#' {
		kept := event.VariableRef(name)
		text, unset := webapi.Variable(placeholder, s.setup)
		return func(e *event.Event) (webapi.Value, error) {
			if v := e.Get(kept); v != nil {
				return webapi.Value{Text: v.Text(), JSON: string(v.AppendJSON(nil))}, nil
			}
			return webapi.Text(text), unset
		}, nil
	}
	if place == webapi.InJSON && !strings.HasPrefix(name, "+") {
		field, err := event.ParseRef(name)
		return func(e *event.Event) (webapi.Value, error) {
			if err := e.CheckField(field); err != nil {
				return webapi.Value{}, err
			}
			if v := e.Get(field); v != nil {
				return webapi.Value{JSON: string(v.AppendJSON(nil))}, nil
			}
			return webapi.Value{}, fmt.Errorf("the event has no value for %s", placeholder)
		}, err
	}
	template, err := event.ParseTemplate(placeholder)
	return func(e *event.Event) (webapi.Value, error) {
		text, err := template.Resolve(e, nil)
		return webapi.Text(text), err
	}, err
}

func fromLogstash(d *logstash.Draft) {
	if d.Choose("format", "json", "json_batch") == "json_batch" {
		d.Default("batch", "json_array")
		d.Default("batch_max_events", "125") // Logstash's pipeline.batch.size
	}
	d.Choose("content_type", "application/json")
	d.Unsupported("write the request's body as API_BODY", "mapping", "message")
	d.Note("an event that the service refuses is tried again and holds up the rest, where Logstash would drop it; see ON_REJECT")
	webapi.Import(d)
}
