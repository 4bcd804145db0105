package cloudtrail

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/poll"
	"github.com/numastash/numastash/pkg/lang/timefmt"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/retry"
	"github.com/numastash/numastash/plugins/internal/nhn"
)

const (
	nhnEndpoint = "https://cloud-trail.api.nhncloudservice.com"
	largestPage = 1000
)

type search struct {
	client  *nhn.Client
	url     string
	eventID string
}

func newNHN(s settings, setup *node.Setup) (node.Source, error) {
	var endpoint httpclient.Endpoint
	errs := []error{config.Wrong("ENDPOINT", endpoint.UnmarshalText([]byte(cmp.Or(s.Endpoint, nhnEndpoint))))}
	if s.Appkey == "" {
		errs = append(errs, config.Wrong("APPKEY", fmt.Errorf("is required, and %w", config.ErrUnset)))
	}
	auth := nhn.KeyHeaders
	if s.APIVersion == "v1.0" {
		auth = nhn.AppkeyOnly
	}
	access := nhn.Settings{AccessKeyID: s.AccessKeyID, SecretAccessKey: s.SecretAccessKey, Connection: s.nhnSettings.Connection}
	access.TLSFiles = s.TLSFiles
	client, clientErr := access.NewClient(endpoint, auth, setup.Variables())
	api := &search{client, endpoint.URL("cloud-trail", s.APIVersion, "appkeys", string(s.Appkey), "events", "search"), s.EventType}
	if s.EventType != "*" {
		errs = append(errs, poll.Unused(setup, "with an EVENT_TYPE", "SEND_WILDCARD"))
	} else if !s.SendWildcard {
		api.eventID = ""
	}
	source, err := poll.New(poll.Plan{
		Origin: fmt.Sprintf("the events %q of the appkey %s", s.EventType, poll.Digest(string(s.Appkey))),
		Open:   api.open, Schedule: poll.Every(s.Interval), Retries: s.Retries,
		// Pages have numbers, so an event that comes late pushes another onto the next page too.
		Fields: poll.Fields{Time: event.Path("eventTime"), ParseTime: timefmt.ISO8601, Keys: []event.Ref{event.Path("eventLogUuid")}},
		Times:  &poll.Times{Start: s.Start, End: s.End, Overlap: s.Overlap, Window: s.Window, Ascending: true},
	}, setup)
	return source, errors.Join(append(errs, clientErr, err)...)
}

type request struct {
	EventID   string `json:"eventId,omitempty"`
	StartDate string `json:"startDate"`
	EndDate   string `json:"endDate"`
	Page      paging `json:"page"`
}

type paging struct {
	SortBy string `json:"sortBy"`
	Limit  int    `json:"limit"`
	Page   int    `json:"page"`
}

func (s *search) open(w poll.Window) poll.Pager {
	w = w.Widened()
	body := request{s.eventID, poll.ISO(w.From), poll.ISO(w.To), paging{SortBy: "eventTime:asc", Limit: largestPage}}
	var previous [][]byte
	return func(ctx context.Context) (page poll.Page, err error) {
		var reply struct {
			Page *struct {
				Content []json.RawMessage
				Last    *bool // v1.0 has none
			}
		}
		if err := s.client.Call(ctx, nhn.Request{Method: http.MethodPost, URL: s.url, Body: body}, &reply); err != nil {
			return page, err
		}
		if reply.Page == nil {
			return page, errors.New("the reply has no page")
		}
		for _, record := range reply.Page.Content {
			page.Records = append(page.Records, record)
		}
		if previous != nil && slices.EqualFunc(page.Records, previous, bytes.Equal) {
			return page, retry.Misconfigured(errors.New("the paging does not end: a page is the same as the last"))
		}
		page.Last = len(page.Records) < largestPage
		if reply.Page.Last != nil {
			page.Last = *reply.Page.Last || len(page.Records) == 0
		}
		previous = page.Records
		body.Page.Page++
		return page, nil
	}
}
