// Package opensearch is the sink that writes documents to OpenSearch or Elasticsearch, through the _bulk API.
package opensearch

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/client/opensearch"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/bulk"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the sink for OpenSearch.
var Node = node.DefineSink(node.Info{
	Name:     "opensearch",
	Summary:  "Writes each event as a document of OpenSearch.",
	Logstash: []logstash.Import{{Rewrite: rewrite}, {Name: "amazon_es", Rewrite: rewriteAmazon}},
}, func(s settings, setup *node.Setup) (node.Sink, error) { return build(s, nil, setup) })

// Elasticsearch is the same sink, with the defaults of Logstash's elasticsearch output.
var Elasticsearch = node.DefineSink(node.Info{
	Name:     "elasticsearch",
	Summary:  "Writes each event as a document of Elasticsearch.",
	Logstash: []logstash.Import{{Rewrite: rewrite}},
}, buildElastic)

type sink struct {
	settings
	setup  *node.Setup
	client *opensearch.Client
	sender bulk.Sender[*operation]
	// prefix starts the names of the default index and template.
	prefix string
	// lifecycle is nil for OpenSearch.
	lifecycle  *lifecycle
	isPrepared bool
	// readsFields says that an action takes more from its event than its kind and its index, as every update does.
	// Then no event shares its opening with another.
	readsFields bool

	// operations are those of the batch that is being written, and lines holds them as the server reads them.
	operations []operation
	lines      []byte
	reply      bytes.Buffer // of the last request

	lastOpening opening
}

func buildElastic(s elasticSettings, setup *node.Setup) (node.Sink, error) {
	s.settings.HTTPCompression = s.HTTPCompression
	asksForIndex := slices.ContainsFunc([]string{"INDEX", "VERSION", "TEMPLATE", "TEMPLATE_NAME", "ILM_ENABLED", "ILM_ROLLOVER_ALIAS", "ILM_PATTERN", "ILM_POLICY"}, setup.Given)
	if s.DataStream == "auto" && s.UsesECS(setup) && !asksForIndex && (!setup.Given("ACTION") || s.Action.String() == "create") {
		s.DataStream = "true"
	}
	return build(s.settings, &s.lifecycle, setup)
}

func build(s settings, l *lifecycle, setup *node.Setup) (node.Sink, error) {
	k := &sink{settings: s, setup: setup, lifecycle: l, prefix: "logstash"}
	if s.UsesECS(setup) {
		k.prefix = "ecs-logstash"
	}
	setup.Traits.KeepsNothing = true
	k.sender.MaxBytes = s.TargetBulkBytes
	lifecycleErr := k.chooseLifecycle()
	k.complete(k.prefix, setup)
	k.readsFields = s.DocumentID.String() != "" || !s.Routing.IsConstant() || !s.Pipeline.IsConstant() || !s.Version.IsConstant()
	var clientErr error
	k.client, clientErr = s.Open(max(setup.MaxRecordBytes, minReplyBytes), setup)
	return k, errors.Join(clientErr, lifecycleErr, k.check(setup))
}

// Connect sends an empty request, which the server refuses only after it has accepted the login. So it needs no right but to write.
func (s *sink) Connect(ctx context.Context) error {
	if _, err := s.template(); err != nil {
		return err
	}
	_, err := s.client.Do(ctx, http.MethodPost, "/_bulk", []byte("\n"))
	if refusal, ok := errors.AsType[*opensearch.Error](err); ok && isFaultOfAnItem(refusal) {
		return nil
	} else if err == nil {
		return errNoBulkReply
	}
	return err
}

// usualActionBytes is what an action and a @timestamp add to a document, with an id and a short index.
const usualActionBytes = 128

func (s *sink) Write(ctx context.Context, batch *node.Delivery) error {
	if !s.isPrepared {
		if err := s.prepare(ctx); err != nil {
			return err
		}
		s.isPrepared = true
	}
	s.operations = slices.Grow(s.operations[:0], batch.Len())
	s.lines = slices.Grow(s.lines[:0], batch.PayloadBytes()+batch.Len()*usualActionBytes)
	operations := bulk.Collect(batch, batch.Parsed, s.operationOf)
	isReusable := len(s.lines) <= s.TargetBulkBytes
	send := func(some []*operation) {
		_ = s.sender.Send(ctx, some, func(request []*operation) error { // each operation gets the outage too
			err := s.send(ctx, request)
			isReusable = isReusable && err == nil // the transport may still be reading a body that was refused
			return err
		})
	}
	if s.DocumentID.String() == "" {
		send(operations)
	} else {
		sendInOrder(operations, batch.RetriesRejected, send)
	}
	if !isReusable {
		s.lines, s.reply = nil, bytes.Buffer{}
	}
	bulk.Report(batch, operations)
	return nil
}

var _ node.Previewer = (*sink)(nil)

func (s *sink) Preview(e *event.Event) (node.Preview, error) {
	s.operations, s.lines = nil, nil
	o, err := s.operationOf(e)
	if err != nil {
		return nil, err
	}
	_, body, _ := strings.Cut(string(s.lines), "\n")
	return node.Preview{"action": o.action, "index": o.target.index, "document_id": o.target.id, node.Text: body}, nil
}

func (s *sink) Close() error {
	return s.client.Close()
}
