package logsearch

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/kit/poll"
	"github.com/numastash/numastash/pkg/retry"
	"github.com/numastash/numastash/plugins/internal/nhn"
)

// search pages by cursor, which has no limit on its depth and is not shifted by logs that come late.
type search struct {
	client               *nhn.Client
	query                string
	cursorURL, budgetURL string
	header               http.Header
}

func (s *search) useV3(endpoint httpclient.Endpoint, appkey string) {
	s.cursorURL, s.budgetURL = endpoint.URL("v3", appkey, "logs", "cursor"), endpoint.URL("v3", appkey, "logs", "available-token")
}

func (s *search) useV2(endpoint httpclient.Endpoint, appkey, secretKey string) {
	s.cursorURL, s.budgetURL = endpoint.URL("api", "v2", "search", appkey)+"?cursor", endpoint.URL("api", "v2", "search", "available-tokens", appkey)
	s.header = http.Header{"X-Lncs-Secret": {secretKey}}
}

type request struct {
	Query    string            `json:"query"`
	From     string            `json:"from"`
	To       string            `json:"to"`
	PageSize int               `json:"pageSize"`
	Sort     map[string]string `json:"sort"`
	Cursor   string            `json:"cursor,omitempty"`
}

const (
	largestPage = 100
	timeLayout  = "2006-01-02T15:04:05.000-07:00" // as in the guide, which never shows a Z
)

func (s *search) open(w poll.Window) poll.Pager {
	w = w.Widened()
	body := request{
		Query: s.query, From: w.From.UTC().Format(timeLayout), To: w.To.UTC().Format(timeLayout),
		PageSize: largestPage, Sort: map[string]string{"logTime": "ASC"},
	}
	return func(ctx context.Context) (page poll.Page, err error) {
		var reply struct {
			Body *struct {
				Data       []json.RawMessage
				NextCursor string
			}
		}
		switch err := s.client.Call(ctx, nhn.Request{Method: http.MethodPost, URL: s.cursorURL, Header: s.header, Body: body}, &reply); {
		case err != nil:
			return page, s.explain(ctx, err)
		case reply.Body == nil:
			return page, errors.New("the reply has no body")
		case len(reply.Body.Data) > 0 && body.Cursor != "" && reply.Body.NextCursor == body.Cursor:
			return page, retry.Misconfigured(errors.New("the paging does not end: a cursor leads to itself"))
		}
		for _, log := range reply.Body.Data {
			page.Records = append(page.Records, log)
		}
		page.Last = reply.Body.NextCursor == "" || reply.Body.NextCursor == body.Cursor
		body.Cursor = reply.Body.NextCursor
		return page, nil
	}
}

func (s *search) explain(ctx context.Context, err error) error {
	switch refusal, isRefusal := errors.AsType[*nhn.Error](err); {
	case !isRefusal:
	case refusal.Status == http.StatusInternalServerError && refusal.Code == 0: // what a window gets that is too wide
		refusal.Class = httpclient.TooLarge
	case refusal.Class == httpclient.RateLimit && refusal.Wait == 0:
		refusal.Wait = min(s.untilRefilled(ctx), time.Hour)
	}
	return err
}

// untilRefilled is the least time after which the budget is positive again, or 0 if that is unknown.
func (s *search) untilRefilled(ctx context.Context) time.Duration {
	const fastestRefill, mostDebt = 1.6, 1e6 // tokens a second, and tokens
	var reply struct {
		Body struct{ AvailableToken float64 }
	}
	if s.client.Call(ctx, nhn.Request{Method: http.MethodGet, URL: s.budgetURL, Header: s.header}, &reply) != nil {
		return 0
	}
	return time.Duration(min(max(-reply.Body.AvailableToken, 0), mostDebt) / fastestRefill * float64(time.Second))
}
