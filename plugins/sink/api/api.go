// Package api is the sink that calls a REST or SOAP service.
package api

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/webapi"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/retry"
)

//go:embed doc.md
var doc string

// Node is the sink's definition.
var Node = node.DefineSink(node.Info{
	Name:     "api",
	Summary:  "Sends each event to a REST or SOAP service.",
	Doc:      doc,
	Logstash: fromLogstash,
}, build)

type settings struct {
	webapi.Call
	Method         string           `default:"post" oneof:"post,put,patch,delete,get" desc:"The method."`
	Success        webapi.Path      `desc:"What only a reply of success has."`
	RejectStatuses config.List[int] `default:"[400, 409, 413, 414, 422, 431]" desc:"The statuses that mean that the service will never take the event."`
	Concurrency    int              `default:"1" min:"1" desc:"How many requests may be under way at once. Above 1, events lose their order."`
	codec.Encoding
}

type sink struct {
	settings
	request *webapi.Request[*event.Event]
	client  *webapi.Client
	encoder *codec.Encoder // nil if the event is not the body
	setup   *node.Setup

	mu        sync.Mutex // for these, and for an XPath
	notBefore time.Time
	outage    error
}

func build(s settings, setup *node.Setup) (node.Sink, error) {
	s.Method = strings.ToUpper(s.Method)
	k := &sink{settings: s, setup: setup}
	var requestErr, clientErr, statusErr error
	k.request, requestErr = webapi.Compile(s.Call, k.compile, setup)
	k.client, clientErr = s.NewClient(setup)
	notOfAnEvent := []int{http.StatusUnauthorized, http.StatusProxyAuthRequired, http.StatusRequestTimeout, http.StatusTooManyRequests}
	if slices.ContainsFunc(s.RejectStatuses, func(status int) bool { return status < 400 || status > 500 || slices.Contains(notOfAnEvent, status) }) {
		statusErr = config.Wrongf("REJECT_STATUSES", "takes 400 to 500, but not 401, 407, 408 or 429, which say nothing of an event")
	}
	return k, errors.Join(requestErr, clientErr, statusErr, k.chooseBody())
}

func (s *sink) chooseBody() error {
	encoder, err := s.ForMessages()
	switch {
	case err != nil:
		return err
	case s.Body == "" && s.Method != http.MethodGet && s.Method != http.MethodDelete:
		s.encoder = encoder
		types := map[string]string{"json": "application/json", "csv": "text/csv; charset=utf-8", "raw": "application/octet-stream"}
		s.request.Defaults.Set("Content-Type", cmp.Or(types[s.Codec], "text/plain; charset=utf-8"))
	case s.setup.Given("CODEC"):
		return config.Wrongf("CODEC", "is not used with a BODY, nor with GET or DELETE")
	}
	return nil
}

// Connect asks with HEAD, which changes nothing, and which a service need not know.
func (s *sink) Connect(ctx context.Context) error {
	request, err := s.request.Outline()
	if err != nil {
		return err
	}
	request.Body = ""
	reply, err := s.client.Send(ctx, http.MethodHead, request)
	if err == nil && (reply.Status == http.StatusUnauthorized || reply.Status == http.StatusProxyAuthRequired || reply.Status >= http.StatusBadGateway) {
		err = s.client.Refusal(reply)
	}
	return err
}

func (s *sink) Write(ctx context.Context, batch *node.Delivery) error {
	if err := s.awaitTurn(ctx); err != nil {
		return err
	}
	s.outage = nil
	var calls sync.WaitGroup
	slots := make(chan struct{}, s.Concurrency)
	for i, e := range batch.Events {
		request, err := s.fill(e)
		if err != nil {
			batch.Reject(i, err)
			continue
		}
		slots <- struct{}{}
		calls.Go(func() {
			defer func() { <-slots }()
			if err := s.deliver(ctx, request); errors.Is(err, errRejected) {
				batch.Reject(i, err)
			} else if err != nil {
				batch.Retry(i, err)
			}
		})
	}
	calls.Wait()
	return nil
}

// awaitTurn honours Retry-After. A long wait is cut into several answers, so that the sink is not taken for dead.
func (s *sink) awaitTurn(ctx context.Context) error {
	const longestWait = 20 * time.Second
	wait := time.Until(s.notBefore)
	if err := retry.Sleep(ctx, min(wait, longestWait)); err != nil || wait <= longestWait {
		return err
	}
	return fmt.Errorf("waiting until %s, as Retry-After asks: %w", s.notBefore.UTC().Format(time.RFC3339), s.outage)
}

func (s *sink) fill(e *event.Event) (webapi.Filled, error) {
	request, err := s.request.Fill(e)
	if err == nil && s.encoder != nil {
		var body []byte
		body, err = s.encoder.Append(nil, e)
		request.Body = event.View(body)
	}
	return request, err
}

// deliver sends nothing after a batch's first outage, which spares the service and keeps the order.
func (s *sink) deliver(ctx context.Context, request webapi.Filled) error {
	s.mu.Lock()
	outage := s.outage
	if s.mu.Unlock(); outage != nil {
		return outage
	}
	reply, err := s.client.Send(ctx, s.Method, request)
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil {
		err = s.judge(request, reply)
	}
	if err != nil && !errors.Is(err, errRejected) {
		s.outage = err
	}
	return err
}
