package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/numastash/numastash/pkg/client/kafka"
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

func byTopic(partitions []partition) map[string][]int32 {
	indexes := map[string][]int32{}
	for _, p := range partitions {
		indexes[p.topic] = append(indexes[p.topic], int32(p.index))
	}
	return indexes
}

func topicsOf(partitions []partition) []string {
	return slices.Sorted(maps.Keys(byTopic(partitions)))
}

type offsets map[partition]int64

// survey is the cluster as the source first saw it.
type survey struct {
	at         time.Time
	partitions []partition
	// ends lacks the partitions whose leaders did not answer. lateEnds has those, from when they first did.
	ends     offsets
	lateEnds sync.Map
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
	found := &survey{at: time.Now(), partitions: partitions, known: map[string]bool{}, byPattern: len(s.Topics) == 0}
	for p := range committed {
		found.known[p.topic] = true
	}
	for _, p := range partitions {
		if s.AutoOffsetReset == "none" && found.isNewTo(p.topic) {
			return nil, retry.Permanent(fmt.Errorf("the group %s has no position in %s, and AUTO_OFFSET_RESET is none", s.GroupID, p.topic))
		}
	}
	found.ends, err = s.bounds(ctx, partitions, kafkago.LastOffset, s.isolation())
	if len(found.ends) == 0 && err != nil {
		return nil, err
	}
	return found, nil
}

// endsAtStart returns where the partitions ended when the source first reached them.
func (s *source) endsAtStart(ctx context.Context, start *survey, partitions []partition) (offsets, error) {
	ends := offsets{}
	var unknown []partition
	for _, p := range partitions {
		if end, known := start.ends[p]; known {
			ends[p] = end
		} else if end, known := start.lateEnds.Load(p); known {
			ends[p] = end.(int64)
		} else {
			unknown = append(unknown, p)
		}
	}
	found, err := s.bounds(ctx, unknown, kafkago.LastOffset, s.isolation())
	for p, end := range found {
		first, _ := start.lateEnds.LoadOrStore(p, end)
		ends[p] = first.(int64)
	}
	return ends, err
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
			err = cmp.Or(err, answer.Error)
			if answer.CommittedOffset >= 0 {
				found[partition{topic, answer.Partition}] = answer.CommittedOffset
			}
		}
	}
	return found, err
}

// bounds returns each partition's kafkago.FirstOffset, its kafkago.LastOffset, or the first offset from
// a time in milliseconds on, which is -1 if there is none. With an error it returns those that it got.
func (s *source) bounds(ctx context.Context, partitions []partition, which int64, isolation kafkago.IsolationLevel) (offsets, error) {
	found := offsets{}
	if len(partitions) == 0 {
		return found, nil
	}
	leaders, err := s.client.Leaders(ctx, topicsOf(partitions))
	if err != nil {
		return found, err
	}
	led := map[int32][]partition{}
	for _, p := range partitions {
		if leader, leaderErr := leaders.Of(p.topic, p.index); leaderErr != nil {
			err = cmp.Or(err, leaderErr)
		} else {
			led[leader] = append(led[leader], p)
		}
	}
	for leader, some := range led {
		err = cmp.Or(s.askBounds(ctx, leader, some, which, isolation, found), err)
	}
	return found, err
}

func (s *source) askBounds(ctx context.Context, leader int32, partitions []partition, which int64, isolation kafkago.IsolationLevel, found offsets) error {
	request := &kmsg.ListOffsetsRequest{ReplicaID: -1, IsolationLevel: int8(isolation)}
	for topic, indexes := range byTopic(partitions) {
		asked := kmsg.ListOffsetsRequestTopic{Topic: topic}
		for _, index := range indexes {
			asked.Partitions = append(asked.Partitions, kmsg.ListOffsetsRequestTopicPartition{Partition: index, CurrentLeaderEpoch: -1, Timestamp: which})
		}
		request.Topics = append(request.Topics, asked)
	}
	response, err := kafka.Ask[*kmsg.ListOffsetsResponse](ctx, s.client, leader, request)
	if err != nil {
		return err
	}
	for _, topic := range response.Topics {
		for _, answer := range topic.Partitions {
			p := (partition{topic.Topic, int(answer.Partition)})
			if answer.ErrorCode == 0 {
				found[p] = answer.Offset
			} else {
				err = fmt.Errorf("%s: %w", p, kafka.CodeError(answer.ErrorCode))
			}
		}
	}
	return err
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
