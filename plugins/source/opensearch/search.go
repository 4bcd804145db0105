package opensearch

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/numastash/numastash/pkg/client/opensearch"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/retry"
)

// pageLimits let in any document that the server could parse.
var pageLimits = event.Limits{Depth: 2000}

// scroll sends the hits from the position on, and unless until is lowest only those below it. They are those of one moment.
// A page cannot be asked for twice, so after an error the next call starts a new search.
func (s *source) scroll(ctx context.Context, out *node.Output, until int64) error {
	arena := event.NewArena(pageLimits)
	keepAlive := fmt.Sprintf("%dms", s.Scroll.Milliseconds())
	path, body := s.searchPath()+"&scroll="+keepAlive, s.body(s.Size, "asc", s.read.From, until)
	var scrollID []byte
	defer func() { s.release(ctx, scrollID) }()
	for sent := int64(0); ; {
		arena.Recycle()
		page, err := s.search(ctx, path, body, arena)
		if errors.Is(err, opensearch.ErrTooLong) {
			return s.halvePages(err)
		} else if err != nil {
			return err
		}
		scrollID = event.AppendQuoted(nil, page.Field("_scroll_id").Text())
		hits, total := page.Field("hits").Field("hits"), integer(page.Field("hits").Field("total").Field("value"))
		if err := s.send(hits, out); err != nil {
			return err
		}
		sent += int64(hits.Len())
		switch {
		case sent == total:
			return nil
		case hits.Len() == 0:
			return fmt.Errorf("the search ended after %d of its %d hits", sent, total)
		}
		path, body = "/_search/scroll", fmt.Appendf(nil, `{"scroll":%q,"scroll_id":%s}`, keepAlive, scrollID)
	}
}

func (s *source) halvePages(tooLong error) error {
	if s.Size == 1 {
		return retry.Permanent(fmt.Errorf("a page of one document: %w", tooLong))
	}
	s.Size /= 2
	return fmt.Errorf("%w, so pages now hold %d documents", tooLong, s.Size)
}

// release frees the search sooner than the server would.
func (s *source) release(ctx context.Context, scrollID []byte) {
	if scrollID == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	_, _ = s.client.Do(ctx, http.MethodDelete, "/_search/scroll", fmt.Appendf(nil, `{"scroll_id":%s}`, scrollID))
}

// highest returns the greatest value of the order's field, or lowest if there is no hit from the position on.
func (s *source) highest(ctx context.Context) (int64, error) {
	page, err := s.search(ctx, s.searchPath()+"&_source=false", s.body(1, "desc", s.read.From, lowest), event.NewArena(pageLimits))
	hit := page.Field("hits").Field("hits").At(0)
	if hit == nil {
		return lowest, err
	}
	value := integer(hit.Field("sort").At(0))
	if value == lowest && s.TrackingField != "" {
		err = retry.Misconfigured(fmt.Errorf("TRACKING_FIELD: no document has the field %s", s.TrackingField))
	}
	return value, err
}

func (s *source) searchPath() string {
	return "/" + url.PathEscape(s.Index) + "/_search?allow_partial_search_results=false"
}

// search refuses a page that lacks a shard's hits.
func (s *source) search(ctx context.Context, path string, body []byte, arena *event.Arena) (*event.Value, error) {
	reply, err := s.client.Do(ctx, http.MethodPost, path, body)
	if err != nil {
		return nil, err
	}
	page, _ := arena.ParseBytes(reply) // anything else has no hits
	switch shards := page.Field("_shards"); {
	case page.Field("hits").Field("hits").Kind() != event.Array:
		return nil, retry.Misconfigured(errors.New("the reply is not that of a search; is HOSTS a cluster of OpenSearch or Elasticsearch?"))
	case page.Field("timed_out").IsTrue() || integer(shards.Field("failed")) > 0 || integer(shards.Field("successful")) < integer(shards.Field("total")):
		return nil, fmt.Errorf("not all shards have answered: %s", opensearch.Reason(shards.Field("failures").At(0).Field("reason")))
	default:
		return page, nil
	}
}

// body is QUERY with our size, order and range. Dates of any precision count as whole milliseconds, in both the order and the range.
func (s *source) body(size int, direction string, from, until int64) []byte {
	arena := event.NewArena(pageLimits)
	parse := func(format string, args ...any) *event.Value {
		value, _ := arena.Parse(fmt.Sprintf(format, args...)) // it is made of JSON
		return value
	}
	body, field := arena.Clone(s.Query.Value()), event.AppendQuoted(nil, s.order)
	body.Put("size", arena.NewInt(int64(size)))
	if s.TrackingField != "" {
		body.Put("sort", parse(`[{%s:{"order":%q,"numeric_type":"date","unmapped_type":"date"}}]`, field, direction))
	} else if s.order != "" {
		body.Put("sort", parse(`[{%s:%q}]`, field, direction))
	}
	filters := arena.NewArray()
	if from != lowest {
		filters.Append(parse(`{"range":{%s:{"gte":%d,"format":"epoch_millis"}}}`, field, from))
	}
	if until != lowest {
		filters.Append(parse(`{"range":{%s:{"lt":%d,"format":"epoch_millis"}}}`, field, until))
	}
	if own := body.Field("query"); filters.Len() > 0 {
		query := parse(`{"bool":{"filter":%s}}`, filters.AppendJSON(nil))
		if own != nil {
			query.Field("bool").Put("must", own)
		}
		body.Put("query", query)
	}
	return body.AppendJSON(nil)
}

// integer returns lowest for anything else.
func integer(v *event.Value) int64 {
	n, err := strconv.ParseInt(v.Text(), 10, 64)
	if err != nil {
		return lowest
	}
	return n
}
