// Package opensearch is the source that reads the hits of a query from OpenSearch or Elasticsearch.
package opensearch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/numastash/numastash/pkg/client/opensearch"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/poll"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/retry"
)

// Node and Elasticsearch differ only in their names.
var (
	Node          = define("opensearch", "OpenSearch")
	Elasticsearch = define("elasticsearch", "Elasticsearch")
)

func define(name, product string) *node.Definition {
	info := node.Info{Name: name, Summary: "Reads the documents that a query finds in " + product + ".", Logstash: fromLogstash}
	return node.DefineSource(info, func(s settings, setup *node.Setup) (node.Source, error) { return build(s, name, setup) })
}

type settings struct {
	Index         string              `default:"logstash-*" desc:"The indices, aliases or data streams, with commas between and * as a wildcard."`
	Query         config.Document     `default:"{}" desc:"The body of the search, such as {query: {term: {status: 500}}}."`
	Size          int                 `default:"1000" min:"1" desc:"How many documents a page holds."`
	Scroll        time.Duration       `default:"1m" unit:"s" desc:"How long the server keeps the search open between two pages."`
	Schedule      poll.Schedule       `desc:"When to search again. With it, the default MODE is streaming; without it, batch. A stream with a TRACKING_FIELD has 10s by default."`
	TrackingField string              `desc:"A date or whole number that grows with each new document, such as event.ingested. Each search then reads only what is new."`
	TrackingDelay time.Duration       `default:"30s" unit:"s" desc:"How late a document may appear, after one with a higher value in TRACKING_FIELD, and still be read."`
	Target        event.Ref           `desc:"The field for the document. Without it, the document is the event."`
	Docinfo       bool                `default:"false" desc:"Whether the event gets DOCINFO_FIELDS."`
	DocinfoFields config.List[string] `default:"[_index, _type, _id]" desc:"The fields of the hit, such as _routing, that are copied where it has them."`
	DocinfoTarget event.Ref           `desc:"The field below which DOCINFO_FIELDS go. The default is [@metadata], or under ECS [@metadata][input][NAME], with the node's name."`
	opensearch.Connection
	node.ECS
}

type source struct {
	settings
	client *opensearch.Client
	event  *event.Event
	// order is the field that the hits are sorted by, or "" if QUERY has a sort of its own.
	order string
	// read is how far events were sent, and acknowledged how far that is safe.
	read, acknowledged position
}

type position struct {
	// From is the least value of the order's field that may not be read yet.
	From int64 `json:"from"`
	// Pass counts the searches of a schedule that have read everything.
	Pass uint64 `json:"pass,omitempty"`
	// Finished is the execution that has read everything, once and for all.
	Finished time.Time `json:"finished,omitzero"`
}

// lowest is below every value, and is the one that a document without the field is sorted by.
const lowest = math.MinInt64

func build(s settings, name string, setup *node.Setup) (node.Source, error) {
	k := &source{settings: s, event: event.New(setup.Limits), order: s.TrackingField}
	k.read.From, k.acknowledged.From = lowest, lowest
	if s.TrackingField == "" && s.Query.Value().Field("sort") == nil {
		k.order = "_seq_no" // which stays as it is until the document changes, and then only grows
	}
	if s.DocinfoTarget.IsZero() {
		k.DocinfoTarget = event.Path("@metadata")
		if s.UsesECS(setup) {
			k.DocinfoTarget = event.Path("@metadata", "input", name)
		}
	}
	if s.TrackingField != "" && !s.Schedule.IsSet() {
		k.Schedule = poll.Every(10 * time.Second)
	}
	setup.Traits.Bounded = !s.Schedule.IsSet()
	setup.Traits.CheckShards = func() error { return errors.New("one replica reads a search") }
	var clientErr, queryErr, delayErr error
	k.client, clientErr = s.Open(setup.MaxRecordBytes, setup)
	switch query := s.Query.Value(); {
	case query.Kind() != event.Object:
		queryErr = config.Wrongf("QUERY", `must be an object, such as {"query": {"match_all": {}}}`)
	case query.Field("aggs") != nil || query.Field("aggregations") != nil:
		queryErr = config.Wrongf("QUERY", "has aggregations, and only hits are read")
	}
	if s.TrackingField == "" && setup.Given("TRACKING_DELAY") {
		delayErr = config.Wrongf("TRACKING_DELAY", "needs TRACKING_FIELD")
	}
	return k, errors.Join(clientErr, queryErr, delayErr)
}

func (s *source) Origin() string {
	return fmt.Sprintf("%s in %s, in the order of %q", s.Query.Value().Text(), s.Index, s.order)
}

func (s *source) Restore(saved json.RawMessage) error {
	err := json.Unmarshal(saved, &s.read)
	s.acknowledged = s.read
	return err
}

func (s *source) Position() (json.RawMessage, error) {
	return json.Marshal(s.acknowledged)
}

func (s *source) Connect(ctx context.Context) error {
	_, err := s.highest(ctx)
	return err
}

func (s *source) Read(ctx context.Context, out *node.Output) error {
	repeats, execution := out.Streams() && s.Schedule.IsSet(), out.Execution().Current
	if !repeats && s.read.Finished.Equal(execution) { // a pod has restarted
		return nil
	}
	for waits := repeats && s.Schedule.IsCron(); ; waits = true {
		if waits {
			if err := s.Schedule.Wait(ctx); err != nil {
				return err
			}
		}
		var err error
		switch {
		case s.TrackingField != "":
			err = s.readNew(ctx, out)
		case repeats:
			err = s.readAll(ctx, out, position{From: lowest, Pass: s.read.Pass + 1})
		default:
			err = s.readAll(ctx, out, position{From: lowest, Finished: execution})
		}
		if err != nil || !repeats {
			return err
		}
	}
}

func (s *source) readAll(ctx context.Context, out *node.Output, then position) error {
	if err := out.Retry(ctx, func() error { return s.scroll(ctx, out, lowest) }); err != nil {
		return err
	}
	return s.moveTo(then, out)
}

// readNew reads up to the value that was the highest a while ago, since shards show their documents at different times.
func (s *source) readNew(ctx context.Context, out *node.Output) error {
	var highest int64
	err := out.Retry(ctx, func() (err error) {
		highest, err = s.highest(ctx)
		return err
	})
	if err != nil || highest == lowest {
		return err
	}
	if err := retry.Sleep(ctx, s.TrackingDelay); err != nil {
		return err
	}
	if err := out.Retry(ctx, func() error { return s.scroll(ctx, out, highest+1) }); err != nil {
		return err
	}
	return s.moveTo(position{From: highest + 1}, out)
}

func (s *source) moveTo(p position, out *node.Output) error {
	s.read = p
	return out.AfterAck(func() { s.acknowledged = p })
}

func (s *source) Close() error {
	return s.client.Close()
}
