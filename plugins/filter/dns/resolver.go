package dns

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/miekg/dns"

	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/retry"
)

// resolver tells a question that gets no reply, as many do whose zone is broken, from an outage, which it waits out.
type resolver struct {
	nameservers
	timeout     time.Duration
	retries     int
	retryBudget *node.RetryBudget

	current atomic.Int64 // the server that replied last
	proven  atomic.Pointer[question]
}

type question struct {
	name       string
	recordType uint16
}

var errTimeout = errors.New("the name server gave no reply in time")

// answer returns "" where there is none.
func (r *resolver) answer(ctx context.Context, q question) (answer string, err error) {
	if len(r.addresses) == 0 {
		return "", nil
	}
	err = r.retryBudget.Do(ctx, func() (err error) {
		answer, err = r.attempt(ctx, q)
		return err
	})
	return answer, err
}

// attempt fails for good only if the question gets no reply both before and after a server is seen to work.
func (r *resolver) attempt(ctx context.Context, q question) (string, error) {
	answer, err := r.ask(ctx, q)
	if err == nil {
		return answer, nil
	}
	if err := r.probe(ctx); err != nil {
		return "", err
	}
	for range max(r.retries, 1) {
		if answer, err = r.ask(ctx, q); err == nil {
			return answer, nil
		}
	}
	if err := r.probe(ctx); err != nil { // it may have gone down meanwhile
		return "", err
	}
	return "", retry.Permanent(errTimeout)
}

// probe fails if no server replies to what one has answered before, nor to a question that all know.
func (r *resolver) probe(ctx context.Context) error {
	if proven := r.proven.Load(); proven != nil {
		if _, err := r.ask(ctx, *proven); err == nil {
			return nil
		}
	}
	_, err := r.ask(ctx, question{".", dns.TypeNS})
	return err
}

// ask tries the servers in turn, and fails only if none replies. A refusal or a server's failure is a reply without an answer.
func (r *resolver) ask(ctx context.Context, q question) (answer string, err error) {
	first, hasReply := int(r.current.Load()), false
	for i := range r.addresses {
		server := (first + i) % len(r.addresses)
		var reply *dns.Msg
		if reply, err = r.exchange(ctx, q, r.addresses[server]); err != nil {
			continue
		}
		hasReply = true
		if reply.Rcode == dns.RcodeSuccess || reply.Rcode == dns.RcodeNameError {
			r.current.Store(int64(server))
			r.proven.Store(&q)
			return firstAnswer(reply, q.recordType), nil
		}
	}
	if hasReply {
		return "", nil
	}
	return "", err
}

func (r *resolver) exchange(ctx context.Context, q question, server string) (*dns.Msg, error) {
	request := new(dns.Msg).SetQuestion(q.name, q.recordType)
	client := dns.Client{Timeout: r.timeout, UDPSize: dns.DefaultMsgSize}
	reply, _, err := client.ExchangeContext(ctx, request, server)
	if reply != nil && reply.Truncated {
		client.Net = "tcp"
		reply, _, err = client.ExchangeContext(ctx, request, server)
	}
	if err != nil {
		return nil, fmt.Errorf("the name server %s: %w", server, err)
	}
	return reply, nil
}

// firstAnswer passes over the aliases that lead to it.
func firstAnswer(reply *dns.Msg, recordType uint16) string {
	for _, record := range reply.Answer {
		if record.Header().Rrtype == recordType {
			return dns.Field(record, 1)
		}
	}
	return ""
}
