package opensearch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/client/opensearch"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/retry"
)

// cluster tells a search that is one event's fault from an outage, which it waits out.
type cluster struct {
	client       *opensearch.Client
	retryBudget  *node.RetryBudget
	sort         string
	isIndexFixed bool
}

func (c *cluster) search(ctx context.Context, index string, body []byte) (reply []byte, err error) {
	ask := func() (err error) {
		reply, err = c.post(ctx, index, c.sort, body)
		return err
	}
	err = c.retryBudget.Do(ctx, func() error {
		err := ask()
		refusal, isRefused := errors.AsType[*opensearch.Error](err)
		switch {
		case errors.Is(err, opensearch.ErrTooLong):
			return retry.Permanent(err)
		case !isRefused || !c.mayBeOfEvent(refusal):
			return err
		}
		if err := c.probe(ctx, c.indexToProbe(index)); err != nil {
			return err
		}
		err = ask()
		if again, isRefused := errors.AsType[*opensearch.Error](err); isRefused && again.Status == refusal.Status {
			return retry.Permanent(err)
		}
		return err
	})
	return reply, err
}

// mayBeOfEvent is not sure: a closed index gives 400 too, and both a broken server and a query with too many clauses give 500.
func (c *cluster) mayBeOfEvent(refusal *opensearch.Error) bool {
	switch refusal.Status {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusInternalServerError:
		return true
	case http.StatusNotFound, http.StatusForbidden:
		return !c.isIndexFixed && refusal.Class != httpclient.RateLimit
	default:
		return false
	}
}

// indexToProbe leaves out an index that an event has named, which may be what is wrong.
func (c *cluster) indexToProbe(index string) string {
	if c.isIndexFixed {
		return index
	}
	return "no-such-index-*"
}

// probe makes a search that holds nothing of an event.
func (c *cluster) probe(ctx context.Context, index string) error {
	_, err := c.post(ctx, index, "", []byte(`{"size":0,"query":{"match_none":{}}}`))
	return err
}

func (c *cluster) post(ctx context.Context, index, sort string, body []byte) ([]byte, error) {
	// Without a shard, a search would silently find less.
	query := url.Values{"allow_partial_search_results": {"false"}}
	if sort != "" {
		query.Set("sort", sort)
	}
	path := strings.TrimSuffix("/"+url.PathEscape(index), "/") + "/_search?" + query.Encode()
	reply, err := c.client.Do(ctx, http.MethodPost, path, body)
	if err == nil && !strings.Contains(event.View(reply), `"hits"`) {
		return nil, retry.Misconfigured(errors.New("the server's reply is not the result of a search"))
	}
	return reply, err
}

const maxIndexBytes = 255

// indexFor refuses a value that would name other indices than one of its own name.
func indexFor(index event.Template, e *event.Event) (string, error) {
	var refused error
	name, err := index.Resolve(e, func(text string) string {
		if strings.ContainsAny(text, `*,:<>?/\|"# `) || len(text) > maxIndexBytes {
			refused = fmt.Errorf("%.60q cannot be part of an index's name", text)
		}
		return text
	})
	if err != nil || refused != nil {
		return "", cmp.Or(err, refused)
	}
	written := strings.Split(index.String(), ",")
	for one := range strings.SplitSeq(name, ",") {
		hasSameStart := func(own string) bool { return strings.HasPrefix(own, one[:1]) }
		if strings.IndexAny(one, "_-+.") == 0 && !slices.ContainsFunc(written, hasSameStart) {
			return "", fmt.Errorf("%.60q is no index that an event may name", one)
		}
	}
	return name, nil
}
