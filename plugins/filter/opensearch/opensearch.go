// Package opensearch is the filter that searches OpenSearch or Elasticsearch for each event.
package opensearch

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/client/opensearch"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/cache"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// Node and Elasticsearch differ only in their names.
var (
	Node          = define("opensearch", "OpenSearch")
	Elasticsearch = define("elasticsearch", "Elasticsearch")
)

func define(name, product string) *node.Definition {
	return node.DefineFilter(node.Info{
		Name:       name,
		Summary:    "Searches " + product + " for each event, and copies fields of what it finds.",
		FailureTag: "_" + name + "_lookup_failure",
		Logstash:   []logstash.Import{{Rewrite: fromLogstash}},
	}, build)
}

type settings struct {
	Index             event.Template                   `desc:"The indices, aliases or data streams, with commas between and * as a wildcard. Without it, all are searched."`
	Query             string                           `desc:"A query string with placeholders, such as type:start AND job:%{job}."`
	QueryTemplate     string                           `file:"true" desc:"A file with the search's whole body, as JSON with placeholders, in place of QUERY."`
	Sort              string                           `default:"@timestamp:desc" desc:"The order of QUERY's hits, as field:direction with commas between."`
	EnableSort        bool                             `default:"true" desc:"Whether SORT is used."`
	ResultSize        int                              `default:"1" min:"0" desc:"How many of QUERY's hits are used."`
	Fields            config.Map[event.Ref, event.Ref] `desc:"Fields of the document, each with the event's field that gets it. Several hits give an array."`
	DocinfoFields     config.Map[event.Ref, event.Ref] `desc:"Fields of the hit, such as _id, each with the event's field that gets it."`
	AggregationFields config.Map[string, event.Ref]    `desc:"Names of aggregations, each with the event's field that gets its result."`
	Target            event.Ref                        `desc:"The object that those fields go into. Without it they go into the event."`
	cache.Options
	OutageTimeout time.Duration `unit:"s" desc:"How long a search is tried again before its event fails. Without it no event fails for an outage."`
	opensearch.Connection
}

type filter struct {
	settings
	body    body
	cluster cluster
	replies *cache.Cache[string, string]
}

func build(s settings, setup *node.Setup) (node.Filter, error) {
	setup.Traits.Waits = true
	f := &filter{settings: s, replies: s.NewAnswers()}
	client, err := s.Open(setup.MaxRecordBytes, setup)
	f.cluster = cluster{client: client, retryBudget: setup.NewRetryBudget("the search cluster", s.OutageTimeout), isIndexFixed: s.Index.IsConstant()}
	errs := config.Checks{err}
	errs.WrongIf((s.Query == "") == (s.QueryTemplate == ""), "QUERY", "or QUERY_TEMPLATE must be set, but not both")
	if s.QueryTemplate == "" {
		f.body, err = queryBody(s.Query, s.ResultSize)
		if s.EnableSort {
			f.cluster.sort = s.Sort
		}
		return f, errors.Join(append(errs, config.Wrong("QUERY", err))...)
	}
	for _, option := range []string{"SORT", "ENABLE_SORT", "RESULT_SIZE"} {
		errs.WrongIf(setup.Given(option), option, "needs QUERY; write it into QUERY_TEMPLATE's file")
	}
	f.body, err = readBody(s.QueryTemplate)
	return f, errors.Join(append(errs, config.Wrong("QUERY_TEMPLATE", err))...)
}

func (f *filter) Connect(ctx context.Context) error {
	index := f.Index.Start()
	if !f.Index.IsConstant() {
		index += "*"
	}
	return f.cluster.probe(ctx, index)
}

func (f *filter) Apply(ctx context.Context, e *event.Event) error {
	index, err := indexFor(f.Index, e)
	if err != nil {
		return err
	}
	body, err := f.body.render(e)
	if err != nil {
		return err
	}
	text, err := f.replies.Load(ctx, index+" "+string(body), func() (string, int, error) {
		reply, err := f.cluster.search(ctx, index, body)
		return event.View(reply), cap(reply), err
	})
	if err != nil {
		return err
	}
	reply, err := e.Parse(text)
	if err != nil {
		return err
	}
	return f.copyResults(e, reply)
}

func (f *filter) copyResults(e *event.Event, reply *event.Value) error {
	total, hits, aggregations := reply.Field("hits").Field("total"), reply.Field("hits").Field("hits"), reply.Field("aggregations")
	if total != nil {
		e.Metadata().Put("total_hits", cmp.Or(total.Field("value"), total))
	}
	if hits.Len()+aggregations.Len() == 0 {
		return node.ErrSkip
	}
	var errs []error
	set := func(field event.Ref, v *event.Value) {
		errs = append(errs, e.Set(f.Target.Join(field), cmp.Or(e.Clone(v), e.NewNull())))
	}
	if hits.Len() > 0 {
		for _, field := range f.Fields {
			set(field.Value, collect(e.Arena, hits, append([]string{"_source"}, field.Key.Keys()...)))
		}
		for _, field := range f.DocinfoFields {
			set(field.Value, collect(e.Arena, hits, field.Key.Keys()))
		}
	}
	if aggregations.Len() > 0 {
		for _, field := range f.AggregationFields {
			set(field.Value, aggregations.Field(field.Key))
		}
	}
	return errors.Join(errs...)
}

// collect returns the value of the only hit, or an array of each one's.
func collect(arena *event.Arena, hits *event.Value, path []string) *event.Value {
	values := arena.NewArray()
	for _, v := range hits.Elements() {
		for _, key := range path {
			v = v.Field(key)
		}
		values.Append(cmp.Or(v, arena.NewNull()))
	}
	if values.Len() == 1 {
		return values.At(0)
	}
	return values
}

func (f *filter) Close() error {
	return f.cluster.client.Close()
}

func fromLogstash(d *logstash.Draft) {
	opensearch.FromLogstash(d)
	d.Choose("query_type", "dsl")
	d.Ignore("events wait while the cluster is down", "retry_on_failure", "retry_on_status")
	if d.Find("query_template") != nil {
		d.Ignore("query_template is the whole search in Logstash too", "query", "sort", "enable_sort", "result_size")
	}
	if strings.Contains(d.Text("query"), "%{") {
		d.Note("what fills a placeholder is searched for as text, and is never read as a part of the query")
	}
}
