package kafka

import (
	"errors"
	"fmt"
	"regexp"

	kafkago "github.com/segmentio/kafka-go"

	"github.com/numastash/numastash/pkg/client/kafka"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
)

type settings struct {
	Topics          kafka.Names `desc:"The topics to read."`
	TopicsPattern   pattern     `desc:"Instead of TOPICS: a regular expression that a topic's whole name matches."`
	GroupID         string      `desc:"The consumer group. The default is the namespace, pipeline and vertex, joined by hyphens."`
	AutoOffsetReset string      `default:"latest" oneof:"earliest,latest,none" desc:"Where to start in a topic in which the group has no position. With none that is an error."`
	IsolationLevel  string      `default:"read_committed" oneof:"read_committed,read_uncommitted" desc:"Whether to leave out open and aborted transactions."`
	IncludeMetadata bool        `desc:"Whether [@metadata][kafka] has the record's topic, consumer_group, partition, offset, key and timestamp."`
	IncludeHeaders  bool        `desc:"Whether [@metadata][kafka][headers] has the record's headers whose values are UTF-8. Of a repeated one the last counts."`
	MarkTombstones  bool        `default:"true" desc:"Whether a record without a value has [@metadata][kafka][tombstone], by which the kafka sink writes one again."`
	TopicHeader     string      `desc:"The name of a header to add, with the record's topic."`
	node.ECS
	kafka.Connection

	AutoCommitIntervalMs        kafka.Millis `default:"1000" desc:"How often what was acknowledged is committed."`
	SessionTimeoutMs            kafka.Millis `default:"10000" desc:"After how long without a heartbeat a replica loses its partitions."`
	HeartbeatIntervalMs         kafka.Millis `desc:"The time between heartbeats. The default is a tenth of SESSION_TIMEOUT_MS."`
	PartitionAssignmentStrategy strategy     `default:"range" desc:"How partitions are shared out, if the other members agree: range or round_robin, or Java's class for either."`
	FetchMinBytes               int32        `default:"1" min:"1" desc:"How many bytes a broker collects before it answers."`
	FetchMaxWaitMs              kafka.Millis `default:"500" desc:"How long a broker waits for FETCH_MIN_BYTES."`
	FetchMaxBytes               int32        `default:"8388608" min:"1" desc:"How much to get from one broker at a time. A larger batch of records still comes."`
	MaxPartitionFetchBytes      int32        `default:"1048576" min:"1" desc:"How many bytes to get from one partition at a time."`
	MaxPollRecords              int          `default:"500" min:"1" desc:"How many records are handed on together. A position moves when all of them are acknowledged."`

	ExcludeInternalTopics  bool            `default:"true" desc:"Kafka's own topics are never read, so false is refused."`
	CheckCrcs              bool            `default:"true" desc:"Checksums are always checked, so false is refused."`
	KeyDeserializerClass   kafka.JavaClass `desc:"Only Java's String and ByteArray classes are accepted, and they change nothing."`
	ValueDeserializerClass kafka.JavaClass `desc:"Only Java's String and ByteArray classes are accepted, and they change nothing. CODEC decodes the values."`
	PollTimeoutMs          kafka.Refused   `desc:"It is refused. Set the vertex's limits.readTimeout in its place."`
	MaxPollIntervalMs      kafka.Refused   `desc:"It is refused, because a slow pipeline never loses its partitions."`
}

func (s *settings) check(setup *node.Setup) error {
	var errs config.Checks
	byPattern := setup.Given("TOPICS_PATTERN")
	errs.WrongIf(len(s.Topics) == 0 && !byPattern, "TOPICS", "is %w, and neither is TOPICS_PATTERN", config.ErrUnset)
	errs.WrongIf(len(s.Topics) > 0 && byPattern, "TOPICS_PATTERN", "cannot be set together with TOPICS")
	for _, topic := range s.Topics {
		errs = append(errs, config.Wrong("TOPICS", kafka.CheckTopic(topic)))
	}
	errs.WrongIf(s.HeartbeatIntervalMs.Duration >= s.SessionTimeoutMs.Duration, "HEARTBEAT_INTERVAL_MS", "must be less than SESSION_TIMEOUT_MS")
	errs.WrongIf(s.FetchMaxWaitMs.Duration >= s.RequestTimeoutMs.Duration, "FETCH_MAX_WAIT_MS", "must be less than REQUEST_TIMEOUT_MS")
	errs.WrongIf(!s.ExcludeInternalTopics, "EXCLUDE_INTERNAL_TOPICS", "false is not supported: this Kafka client cannot read internal topics")
	errs.WrongIf(!s.CheckCrcs, "CHECK_CRCS", "false is not supported: this Kafka client always checks them")
	return errors.Join(errs...)
}

func (s *settings) isolation() kafkago.IsolationLevel {
	if s.IsolationLevel == "read_committed" {
		return kafkago.ReadCommitted
	}
	return kafkago.ReadUncommitted
}

type pattern struct{ whole *regexp.Regexp }

func (p *pattern) UnmarshalText(text []byte) (err error) {
	if _, err = regexp.Compile(string(text)); err != nil {
		return fmt.Errorf("%w; any text is .*", err)
	}
	p.whole, err = regexp.Compile("^(?:" + string(text) + ")$")
	return err
}

func (pattern) Syntax() string { return "regular expression" }
