package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	kafkago "github.com/segmentio/kafka-go"

	"github.com/numastash/numastash/pkg/client/kafka"
)

type partition struct {
	topic string
	index int
}

// Each request in progress has a connection of its own.
const requestsAtOnce = 16

// store leaves its outcome in each record. It does without kafka-go's Writer, which goes on
// retrying after its caller has given up, and blames a whole batch for one record.
func (s *sink) store(ctx context.Context, records []*record) {
	ctx, cancel := context.WithTimeout(ctx, s.RequestTimeoutMs.Duration)
	defer cancel()
	for failures := 0; len(records) > 0; failures++ {
		s.attempt(ctx, records)
		if records = slices.DeleteFunc(records, func(r *record) bool { return r.err == nil || r.isRejected }); len(records) == 0 {
			return
		}
		s.client.Reset()
		if failures == s.Retries || s.client.Pause(ctx, records[0].err, failures) != nil {
			break
		}
	}
	for _, r := range records { // one event's choice of topic must not hold up the others
		r.isRejected = r.lacksTopic && !s.Topic.IsConstant()
	}
}

func (s *sink) attempt(ctx context.Context, records []*record) {
	topics, err := s.client.Topics(ctx)
	if err != nil {
		blame(records, s.client.Explain(err))
		return
	}
	var requests sync.WaitGroup
	slots := make(chan struct{}, requestsAtOnce)
	for to, share := range s.assign(records, topics) {
		slots <- struct{}{}
		requests.Go(func() {
			s.sendInOrder(ctx, to, share)
			<-slots
		})
	}
	requests.Wait()
}

func blame(records []*record, err error) {
	for _, r := range records {
		r.err, r.lacksTopic = err, false
	}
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
		if r.lacksTopic = !exists; len(all) == 0 {
			r.err = cmp.Or(s.client.Explain(topics[r.topic].Error), kafka.MissingTopic(r.topic))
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

// sendInOrder stops at a failure, so that no record overtakes one that is tried again.
func (s *sink) sendInOrder(ctx context.Context, to partition, records []*record) {
	limit := min(s.MaxRequestSize, cmp.Or(s.BatchSize, s.MaxRequestSize))
	for len(records) > 0 {
		count, size := 1, batchOverhead+records[0].size
		for ; count < len(records) && size+records[count].size <= limit; count++ {
			size += records[count].size
		}
		err := s.send(ctx, to, records[:count])
		switch {
		case err == nil:
			blame(records[:count], nil)
		case !isAboutRecords(err):
			blame(records, s.client.Explain(fmt.Errorf("%s/%d: %w", to.topic, to.index, err)))
			return
		case count > 1: // nothing was stored, and smaller batches will show which record is at fault
			limit = size / 2
			continue
		default:
			records[0].err, records[0].isRejected = fmt.Errorf("the topic %s refuses the record: %w", to.topic, err), true
		}
		records = records[count:]
	}
}

func isAboutRecords(err error) bool {
	return errors.Is(err, kafkago.MessageSizeTooLarge) || errors.Is(err, kafkago.RecordListTooLarge) || errors.Is(err, kafkago.InvalidRecord)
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
