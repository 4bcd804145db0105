package model

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/retry"
)

// request is JSON, and the binary data that follows it.
type request struct{ json, tail []byte }

// server tells an event that the model cannot take from an outage, which it waits out.
type server struct {
	client      *httpclient.Client
	url         string
	retryBudget *node.RetryBudget
	// proven is the last request that had an answer.
	proven atomic.Pointer[request]
}

func newServer(s *settings, setup *node.Setup) (*server, error) {
	client, err := s.NewClient(s.Endpoint.String(), setup.MaxRecordBytes, setup)
	path := []string{"v2", "models", s.Name}
	if s.Version != "" {
		path = append(path, "versions", s.Version)
	}
	return &server{client: client, url: s.Endpoint.URL(path...), retryBudget: setup.NewRetryBudget("the model server", s.OutageTimeout)}, err
}

// try fails for good only if the request is refused before and after the model is seen to work.
func (s *server) try(ctx context.Context, request request) (*httpclient.Reply, error) {
	reply, err := s.ask(ctx, request)
	if err != nil && mayBeOfEvent(reply) && s.works(ctx) {
		if reply, err = s.ask(ctx, request); err != nil && mayBeOfEvent(reply) {
			return nil, retry.Permanent(err)
		}
	}
	if err != nil {
		return nil, err
	}
	s.proven.Store(&request)
	return reply, nil
}

func (s *server) ask(ctx context.Context, request request) (*httpclient.Reply, error) {
	reply, err := s.post(ctx, request)
	switch {
	case err != nil:
		return nil, err
	case reply.TooLong:
		return nil, retry.Permanent(errors.New("the model's answer is over the limit of NUMASTASH_MAX_RECORD_BYTES"))
	case reply.Status != http.StatusOK && refusesJSON(reply.Body):
		return nil, retry.Permanent(fmt.Errorf("%w: %w", errNeedsBinary, s.client.Refusal(reply)))
	case mayBeOfEvent(reply):
		refusal := s.client.Refusal(reply)
		refusal.Class = httpclient.Retry
		return reply, refusal
	case reply.Status != http.StatusOK || !bytes.Contains(reply.Body, []byte(`"outputs"`)):
		return reply, s.client.Refusal(reply)
	}
	return reply, nil
}

func (s *server) post(ctx context.Context, r request) (*httpclient.Reply, error) {
	post := httpclient.JSON(http.MethodPost, s.url+"/infer", slices.Concat(r.json, r.tail))
	if r.tail != nil {
		post.Header.Set("Content-Type", "application/octet-stream")
		post.Header.Set(jsonLengthHeader, strconv.Itoa(len(r.json)))
	}
	// When a model throws, KServe closes the connection unannounced, which must not look like an outage.
	// This header is not sent: it lets net/http repeat the request on a new connection.
	post.Header["Idempotency-Key"] = nil
	return s.client.Do(ctx, post)
}

// mayBeOfEvent is not sure: the protocol allows 400 for a model that is not loaded, and servers
// answer 500 both when they are broken and when a model throws on one input.
func mayBeOfEvent(reply *httpclient.Reply) bool {
	statuses := []int{http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity, http.StatusInternalServerError}
	return reply != nil && slices.Contains(statuses, reply.Status)
}

func (s *server) works(ctx context.Context) bool {
	if proven := s.proven.Load(); proven != nil {
		_, err := s.ask(ctx, *proven)
		return err == nil
	}
	return s.ready(ctx) == nil
}

func (s *server) ready(ctx context.Context) error {
	reply, err := s.client.Do(ctx, httpclient.JSON(http.MethodGet, s.url+"/ready", nil))
	if err != nil {
		return err
	}
	state := struct{ Ready bool }{true}
	_ = json.Unmarshal(reply.Body, &state) // many servers answer with the status alone
	if reply.Status != http.StatusOK || !state.Ready {
		return s.client.Refusal(reply)
	}
	return nil
}
