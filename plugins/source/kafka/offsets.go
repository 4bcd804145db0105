package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	kafkago "github.com/segmentio/kafka-go"

	"github.com/numastash/numastash/pkg/kafka"
	"github.com/numastash/numastash/pkg/retry"
)

type partition struct {
	topic string
	index int
}

func (p partition) String() string {
	return fmt.Sprintf("%s/%d", p.topic, p.index)
}

func (p partition) compare(other partition) int {
	return cmp.Or(cmp.Compare(p.topic, other.topic), cmp.Compare(p.index, other.index))
}

type offsets map[partition]int64

// survey is the cluster as the source first saw it.
type survey struct {
	partitions []partition
	ends       offsets
	// known are the topics in which the group had a position.
	known     map[string]bool
	byPattern bool
}

// isNewTo reports whether AUTO_OFFSET_RESET decides. A group that has read by a pattern is new to no
// topic that matches it: that topic was made while the group was away.
func (s *survey) isNewTo(topic string) bool {
	return !s.known[topic] && (!s.byPattern || len(s.known) == 0)
}

func (s *source) survey(ctx context.Context) (*survey, error) {
	partitions, err := s.list(ctx)
	if err != nil {
		return nil, err
	}
	committed, err := s.committed(ctx, partitions)
	if err != nil {
		return nil, err
	}
	found := &survey{partitions: partitions, known: map[string]bool{}, byPattern: len(s.Topics) == 0}
	for p := range committed {
		found.known[p.topic] = true
	}
	for _, p := range partitions {
		if s.AutoOffsetReset == "none" && found.isNewTo(p.topic) {
			return nil, retry.Permanent(fmt.Errorf("the group %s has no position in %s, and AUTO_OFFSET_RESET is none", s.GroupID, p.topic))
		}
	}
	found.ends, err = s.bounds(ctx, partitions, kafkago.LastOffset, s.isolation())
	return found, err
}

// list returns the partitions to read, in the order that gives them their numbers in Numaflow.
func (s *source) list(ctx context.Context) ([]partition, error) {
	topics, err := s.client.Topics(ctx)
	if err != nil {
		return nil, err
	}
	for _, name := range s.Topics {
		if topic, exists := topics[name]; !exists {
			return nil, kafka.MissingTopic(name)
		} else if topic.Internal {
			return nil, retry.Permanent(fmt.Errorf("%s is an internal topic, which this Kafka client cannot read", name))
		}
	}
	var partitions []partition
	for name, topic := range topics {
		matches := s.TopicsPattern.whole != nil && s.TopicsPattern.whole.MatchString(name) && !topic.Internal
		if !matches && !slices.Contains(s.Topics, name) {
			continue
		}
		if topic.Error != nil {
			return nil, fmt.Errorf("%s: %w", name, topic.Error)
		}
		for _, p := range topic.Partitions {
			partitions = append(partitions, partition{name, p.ID})
		}
	}
	slices.SortFunc(partitions, partition.compare)
	return partitions, nil
}

// committed leaves out the partitions in which the group has no position.
func (s *source) committed(ctx context.Context, partitions []partition) (offsets, error) {
	found := offsets{}
	if len(partitions) == 0 {
		return found, nil
	}
	request := &kafkago.OffsetFetchRequest{GroupID: s.GroupID, Topics: map[string][]int{}}
	for _, p := range partitions {
		request.Topics[p.topic] = append(request.Topics[p.topic], p.index)
	}
	response, err := s.client.OffsetFetch(ctx, request)
	if err != nil {
		return nil, err
	}
	if err = response.Error; errors.Is(err, kafkago.GroupIdNotFound) {
		return found, nil
	}
	for topic, answers := range response.Topics {
		for _, answer := range answers {
			if err = cmp.Or(err, answer.Error); answer.CommittedOffset >= 0 {
				found[partition{topic, answer.Partition}] = answer.CommittedOffset
			}
		}
	}
	return found, err
}

// kafka-go asks for each partition's offset on a connection of its own.
const offsetsAtOnce = 8

// bounds returns each partition's kafkago.FirstOffset or kafkago.LastOffset.
func (s *source) bounds(ctx context.Context, partitions []partition, which int64, isolation kafkago.IsolationLevel) (offsets, error) {
	found := offsets{}
	for some := range slices.Chunk(partitions, offsetsAtOnce) {
		request := &kafkago.ListOffsetsRequest{Topics: map[string][]kafkago.OffsetRequest{}, IsolationLevel: isolation}
		for _, p := range some {
			request.Topics[p.topic] = append(request.Topics[p.topic], kafkago.OffsetRequest{Partition: p.index, Timestamp: which})
		}
		response, err := s.client.ListOffsets(ctx, request)
		if err != nil {
			return nil, err
		}
		for topic, answers := range response.Topics {
			for _, answer := range answers {
				p := partition{topic, answer.Partition}
				if answer.Error != nil {
					return nil, fmt.Errorf("%s: %w", p, answer.Error)
				}
				found[p] = max(answer.FirstOffset, answer.LastOffset) // the other is -1
			}
		}
	}
	return found, nil
}

// lag is how many offsets below the ends the whole group has yet to commit.
func (s *source) lag(ctx context.Context, partitions []partition, ends offsets) (int64, error) {
	committed, err := s.committed(ctx, partitions)
	var lag int64
	for _, p := range partitions {
		lag += max(0, ends[p]-committed[p])
	}
	return lag, err
}
