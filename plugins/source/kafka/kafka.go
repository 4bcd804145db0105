// Package kafka is the source that reads Kafka topics as a member of a consumer group.
package kafka

import (
	"cmp"
	"context"
	"errors"
	"log/slog"

	"github.com/numastash/numastash/pkg/client/kafka"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the source's definition.
var Node = node.DefineSource(node.Info{
	Name:     "kafka",
	Summary:  "Reads Kafka topics in a consumer group, and commits only what was acknowledged.",
	Logstash: fromLogstash,
	OwnTimes: true,
}, build)

type source struct {
	settings
	client *kafka.Client
	log    *slog.Logger
	limits event.Limits
}

func build(s settings, setup *node.Setup) (node.Source, error) {
	setup.Traits.Partitioned = true
	s.GroupID = cmp.Or(s.GroupID, setup.Place.Namespace+"-"+setup.Place.Pipeline+"-"+setup.Place.Vertex)
	client, err := s.NewClient(setup.Variables())
	return &source{settings: s, client: client, log: setup.Log, limits: setup.Limits}, errors.Join(err, s.check(setup))
}

func (s *source) Connect(ctx context.Context) error {
	defer s.client.Reset()
	found, err := s.survey(ctx)
	if err == nil {
		_, err = s.endsAtStart(ctx, found, found.partitions)
	}
	return s.client.Explain(err)
}

func (s *source) Read(ctx context.Context, out *node.Output) error {
	defer s.client.Reset()
	var start *survey
	err := out.Retry(ctx, func() (err error) {
		if start, err = s.survey(ctx); err != nil {
			s.client.Reset()
		}
		return s.client.Explain(err)
	})
	if err != nil || !out.Streams() && len(start.partitions) == 0 {
		return err
	}
	reading, stopReading := context.WithCancel(ctx)
	m := s.newMember(reading, start, out)
	leave := m.join()
	err = out.Retry(ctx, func() error { return m.awaitProblem(ctx) })
	stopReading()
	m.awaitSends()
	out.DrainAfter(err) // what stays unacknowledged is read again
	leave()
	return err
}
