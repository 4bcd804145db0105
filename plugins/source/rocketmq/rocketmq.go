// Package rocketmq is the source that reads a RocketMQ topic.
package rocketmq

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/client/rocketmq"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/retry"
)

// Node is the source's definition.
var Node = node.DefineSource(node.Info{
	Name:     "rocketmq",
	Summary:  "Reads a RocketMQ topic, and commits only what was acknowledged.",
	OwnTimes: true,
}, build)

type settings struct {
	rocketmq.Connection
	GroupID       string              `desc:"The consumer group, which holds the position. The default is <namespace>-<pipeline>-<vertex>."`
	InitialOffset string              `default:"earliest" oneof:"earliest,latest" desc:"Where a new group begins."`
	FilterTags    config.List[string] `desc:"Only messages with one of these tags are read. You can also write them with || between."`
	Interval      time.Duration       `default:"200ms" unit:"s" desc:"The pause when no queue has a message, and the time between commits."`
}

type source struct {
	settings
	client *rocketmq.Client
	setup  *node.Setup
}

func build(s settings, setup *node.Setup) (node.Source, error) {
	setup.Traits.Partitioned = true
	setup.Traits.CheckShards = func() error { return nil }
	s.GroupID = cmp.Or(s.GroupID, strings.ReplaceAll(setup.Place.Namespace+"-"+setup.Place.Pipeline+"-"+setup.Place.Vertex, ".", "_"))
	var tags []string
	for tag := range strings.SplitSeq(strings.Join(s.FilterTags, "||"), "||") {
		if tag = strings.TrimSpace(tag); tag != "" {
			tags = append(tags, tag)
		}
	}
	s.FilterTags = tags
	if slices.Contains(tags, "*") {
		s.FilterTags = nil
	}
	client, err := s.NewClient()
	return &source{settings: s, client: client, setup: setup}, errors.Join(err, config.Wrong("GROUP_ID", rocketmq.CheckName(s.GroupID)))
}

func (s *source) findQueues(ctx context.Context) (*rocketmq.Route, error) {
	route, err := s.client.Route(ctx)
	if err == nil && len(route.Readable) == 0 {
		return nil, retry.Misconfigured(fmt.Errorf("the topic %s has no queue that can be read", s.Topic))
	}
	return route, err
}

func (s *source) Connect(ctx context.Context) error {
	defer func() { _ = s.client.Close() }()
	route, err := s.findQueues(ctx)
	for i := 0; err == nil && i < len(route.Readable); i++ {
		_, err = s.client.Committed(ctx, route.Place(route.Readable[i]), s.GroupID)
	}
	return err
}

func (s *source) Read(ctx context.Context, out *node.Output) error {
	defer func() { _ = s.client.Close() }()
	r := &reader{source: s, out: out, arena: event.NewArena(s.setup.Limits), positions: map[rocketmq.Queue]*position{}}
	err := r.read(ctx)
	out.Drain(err) // what stays unacknowledged is read again
	if err == nil {
		return out.Retry(ctx, func() error { return r.commitAll(context.WithoutCancel(ctx)) })
	}
	if uncommitted := r.commitAll(context.WithoutCancel(ctx)); uncommitted != nil {
		s.setup.Log.Warn("the last position is not committed, so some messages will come again", "reason", uncommitted)
	}
	return err
}
