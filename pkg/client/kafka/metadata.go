package kafka

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// A broker that is starting lists neither brokers nor topics, which says nothing about what exists.
var errNoBrokers = errors.New("it lists no brokers, so it is starting or stopping")

// Topics returns every topic that the user may see, by name, as of the last [Client.Reset] or
// METADATA_MAX_AGE_MS ago. It never has one created.
func (c *Client) Topics(ctx context.Context) (map[string]kafkago.Topic, error) {
	metadata, err := c.Metadata(ctx, &kafkago.MetadataRequest{})
	if err != nil {
		return nil, err
	}
	c.reached.Store(true)
	if len(metadata.Brokers) == 0 {
		return nil, errNoBrokers
	}
	c.brokers.Store(&metadata.Brokers)
	topics := make(map[string]kafkago.Topic, len(metadata.Topics))
	for _, topic := range metadata.Topics {
		topics[topic.Name] = topic
	}
	return topics, nil
}

// Leaders is the id of each partition's leader, by topic. It is negative where there is none.
type Leaders map[string][]int32

// Leaders asks the cluster now. It leaves out the topics that do not exist or that the user may not see.
func (c *Client) Leaders(ctx context.Context, topics []string) (Leaders, error) {
	request := kmsg.NewPtrMetadataRequest()
	request.AllowAutoTopicCreation = false
	for _, name := range topics {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &name})
	}
	metadata, err := Ask[*kmsg.MetadataResponse](ctx, c, AnyBroker, request)
	if err != nil {
		return nil, err
	}
	if len(metadata.Brokers) == 0 {
		c.Reset() // another may know more
		return nil, errNoBrokers
	}
	leaders := Leaders{}
	for _, topic := range metadata.Topics {
		code := kafkago.Error(topic.ErrorCode)
		if topic.Topic == nil || code == kafkago.UnknownTopicOrPartition || code == kafkago.TopicAuthorizationFailed {
			continue
		}
		ids := slices.Repeat([]int32{-1}, len(topic.Partitions))
		for _, p := range topic.Partitions {
			if p.Partition >= 0 && int(p.Partition) < len(ids) {
				ids[p.Partition] = p.Leader
			}
		}
		leaders[*topic.Topic] = ids
	}
	return leaders, nil
}

// Of returns a partition's leader, or why it has none.
func (l Leaders) Of(topic string, index int) (int32, error) {
	ids, exists := l[topic]
	if !exists {
		return 0, MissingTopic(topic)
	}
	if index >= len(ids) || ids[index] < 0 {
		return 0, fmt.Errorf("%s/%d has no leader", topic, index)
	}
	return ids[index], nil
}

// Reset closes the idle connections and forgets the metadata. After an error it must be called,
// because kafka-go keeps old leaders, and even a failure to get any, until they expire.
// The next request may start from any broker that the cluster has listed, since those in BROKERS may be down.
func (c *Client) Reset() {
	addresses := slices.Clone(c.settings.Brokers)
	if brokers := c.brokers.Load(); brokers != nil {
		for _, broker := range *brokers {
			addresses = append(addresses, net.JoinHostPort(broker.Host, strconv.Itoa(broker.Port)))
		}
	}
	slices.Sort(addresses)
	c.transport.seeds.Store(new(kafkago.TCP(slices.Compact(addresses)...)))
	c.transport.CloseIdleConnections()
}
