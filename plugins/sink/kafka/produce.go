package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	kafkago "github.com/segmentio/kafka-go"

	"github.com/numastash/numastash/pkg/client/kafka"
	"github.com/numastash/numastash/pkg/kit/bulk"
)

type partition struct {
	topic string
	index int
}

// Each request in progress has a connection of its own.
const requestsAtOnce = 16

// store leaves its outcome in each record. It does without kafka-go's Writer, which goes on
// retrying after its caller has given up, and fails a whole batch for one record.
func (s *sink) store(ctx context.Context, records []*record) {
	ctx, cancel := context.WithTimeout(ctx, s.RequestTimeoutMs.Duration)
	defer cancel()
	for failures := 0; len(records) > 0; failures++ {
		s.attempt(ctx, records)
		records = slices.DeleteFunc(records, func(r *record) bool { return r.Err == nil || bulk.IsRefused(r.Err) })
		if len(records) == 0 {
			return
		}
		s.client.Reset()
		if failures == s.Retries || s.client.Pause(ctx, records[0].Err, failures) != nil {
			break
		}
	}
	for _, r := range records { // one event's choice of topic must not hold up the others
		if r.lacksTopic && !s.Topic.IsConstant() {
			r.Err = bulk.Refused(r.Err)
		}
	}
}

func (s *sink) attempt(ctx context.Context, records []*record) {
	topics, err := s.client.Topics(ctx)
	if err != nil {
		err = s.client.Explain(err)
		for _, r := range records {
			r.Err, r.lacksTopic = err, false
		}
		return
	}
	maxBytes := min(s.MaxRequestSize, cmp.Or(s.BatchSize, s.MaxRequestSize))
	var requests errgroup.Group
	requests.SetLimit(requestsAtOnce)
	for to, share := range s.assign(records, topics) {
		requests.Go(func() error {
			sender := bulk.Sender[*record]{MaxBytes: max(maxBytes-batchOverhead, 1)}
			return sender.Send(ctx, share, func(records []*record) error { return s.classify(to, s.send(ctx, to, records)) })
		})
	}
	_ = requests.Wait() // each record has its own outcome
}

// assign puts all records without a key in one partition, and in the next one the next time.
func (s *sink) assign(records []*record, topics map[string]kafkago.Topic) map[partition][]*record {
	s.turn++
	shares, indexes, keyless := map[partition][]*record{}, map[string][]int{}, map[string]int{}
	for _, r := range records {
		all, known := indexes[r.topic]
		if !known {
			for index := range topics[r.topic].Partitions {
				all = append(all, index)
			}
			indexes[r.topic], keyless[r.topic] = all, s.keylessPartition(topics[r.topic])
		}
		_, exists := topics[r.topic]
		r.lacksTopic = !exists
		if len(all) == 0 {
			r.Err = cmp.Or(s.client.Explain(topics[r.topic].Error), kafka.MissingTopic(r.topic))
			continue
		}
		to := partition{r.topic, keyless[r.topic]}
		if r.key != nil {
			to.index = kafkago.Murmur2Balancer{}.Balance(kafkago.Message{Key: r.key}, all...)
		}
		shares[to] = append(shares[to], r)
	}
	return shares
}

// keylessPartition takes turns among the partitions that have a leader.
func (s *sink) keylessPartition(topic kafkago.Topic) int {
	var led []int
	for _, p := range topic.Partitions {
		if p.Leader.Host != "" {
			led = append(led, p.ID)
		}
	}
	if len(led) == 0 {
		return 0 // writing to it gives the error
	}
	return led[s.turn%len(led)]
}

func (s *sink) classify(to partition, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, kafkago.MessageSizeTooLarge) || errors.Is(err, kafkago.RecordListTooLarge) || errors.Is(err, kafkago.InvalidRecord):
		return bulk.Refused(fmt.Errorf("the topic %s refuses the record: %w", to.topic, err))
	default:
		return s.client.Explain(fmt.Errorf("%s/%d: %w", to.topic, to.index, err))
	}
}

// send gives records the time of writing: Kafka's retention would delete an old event at once.
func (s *sink) send(ctx context.Context, to partition, records []*record) error {
	batch := make([]kafkago.Record, len(records))
	for i, r := range records {
		batch[i] = kafkago.Record{Key: kafkago.NewBytes(r.key), Value: kafkago.NewBytes(r.value), Headers: r.headers}
	}
	response, err := s.client.Produce(ctx, &kafkago.ProduceRequest{
		Topic: to.topic, Partition: to.index, RequiredAcks: s.acks, Compression: s.compression, Records: kafkago.NewRecordReader(batch...),
	})
	if err != nil || s.acks == kafkago.RequireNone {
		return err
	}
	return response.Error
}
