// Package otlp is the sink that exports events as OpenTelemetry's logs.
package otlp

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/bulk"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/otlp"
)

// Node is the sink's definition.
var Node = node.DefineSink(node.Info{
	Name:    "otlp",
	Summary: "Exports events as OpenTelemetry's logs, over HTTP or gRPC.",
}, build)

type settings struct {
	Endpoint        httpclient.Endpoint                `required:"true" desc:"The receiver, as in http://collector:4318. Over HTTP, /v1/logs is added unless it ends so."`
	Protocol        string                             `default:"http" oneof:"http,grpc" desc:"How logs are sent. Both use protobuf."`
	Resource        config.Map[string, event.Template] `desc:"Attributes for each event's resource, such as service.name. One is left out if the resource has it, or the event lacks its field."`
	MaxRequestBytes int                                `default:"4000000" min:"1" desc:"The most bytes of a request, before compression. A larger event goes alone."`
	Concurrency     int                                `default:"1" min:"1" desc:"How many requests may be under way at once. Above 1, events lose their order."`
	httpclient.Settings
}

// exporter sends a request, and returns the response.
type exporter interface {
	export(ctx context.Context, request []byte) ([]byte, error)
	Close() error
}

// final marks the error of a request that may not be sent again, whole or in halves.
type final struct{ error }

type sink struct {
	exporter
	resource config.Map[string, event.Template]
	client   *httpclient.Client
	sender   bulk.Sender[*record]
}

type record struct {
	bulk.Item
	log otlp.Log
}

const maxResponseBytes = 4 << 20

func build(s settings, setup *node.Setup) (node.Sink, error) {
	client, err := s.NewClient(s.Endpoint.String(), maxResponseBytes, setup)
	k := &sink{resource: s.Resource, client: client}
	k.sender.MaxBytes, k.sender.Concurrency = s.MaxRequestBytes, s.Concurrency
	if s.Protocol == "http" {
		k.exporter = &httpExporter{client, strings.TrimSuffix(s.Endpoint.String(), otlp.HTTPPath) + otlp.HTTPPath}
		return k, err
	}
	var grpcErr error
	k.exporter, grpcErr = newGRPCExporter(&s, client)
	return k, errors.Join(err, grpcErr)
}

// Connect exports no logs, which a receiver takes as it takes any.
func (s *sink) Connect(ctx context.Context) error {
	_, err := s.export(ctx, nil)
	if bulk.IsRefused(err) { // some want at least one
		return nil
	}
	return err
}

func (s *sink) Write(ctx context.Context, batch *node.Delivery) error {
	records := bulk.Collect(batch, batch.Parsed, s.recordOf)
	_ = s.sender.Send(ctx, records, func(some []*record) error { return s.send(ctx, batch, some) })
	bulk.Report(batch, records)
	return nil
}

var _ node.Previewer = (*sink)(nil)

func (s *sink) Preview(e *event.Event) (node.Preview, error) {
	_, err := s.recordOf(e)
	return nil, err
}

func (s *sink) recordOf(e *event.Event) (*record, error) {
	for _, attribute := range s.resource {
		field := event.Path("resource", "attributes", attribute.Key)
		if value, err := attribute.Value.Value(e); err == nil && e.Stored(field) == nil {
			if e.Set(field, value) != nil {
				return nil, errors.New("its field resource is no object, so RESOURCE cannot be added to it")
			}
		}
	}
	r := &record{log: otlp.Encode(e)}
	r.Size = r.log.Size()
	return r, nil
}

func (s *sink) send(ctx context.Context, batch *node.Delivery, records []*record) error {
	logs, size := make([]*otlp.Log, len(records)), 0
	for i, r := range records {
		logs[i], size = &r.log, size+r.Size
	}
	response, err := s.export(ctx, otlp.AppendRequest(make([]byte, 0, size), logs))
	if _, isFinal := errors.AsType[final](err); isFinal {
		reject(records, err)
		return nil
	}
	if err != nil {
		return err
	}
	rejected, message := otlp.PartialSuccess(response)
	if rejected <= 0 {
		return nil
	}
	// The receiver does not say which, and the others must not be sent again. Only a sink for dead letters can keep them all.
	reason := fmt.Errorf("the receiver has rejected %d of the request's %d records: %s", rejected, len(records), s.client.Quote([]byte(message)))
	if !batch.RetriesRejected || rejected >= int64(len(records)) {
		reject(records, reason)
	} else {
		batch.WarnOfLoss("some events are not stored; ON_REJECT=fallback would keep them", reason)
	}
	return nil
}

func reject(records []*record, reason error) {
	for _, r := range records {
		r.Err = bulk.Refused(reason)
	}
}
