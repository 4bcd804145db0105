package test

import (
	"maps"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/test/testserver"
)

// kafkaSourceEnv reads a topic from its start, in a group of the topic's name, and commits often.
func kafkaSourceEnv(k *testserver.Kafka, topic string, more map[string]string) map[string]string {
	env := map[string]string{
		"KAFKA_BROKERS": k.Brokers, "KAFKA_TOPICS": topic, "KAFKA_GROUP_ID": topic, "KAFKA_AUTO_OFFSET_RESET": "earliest",
		"KAFKA_AUTO_COMMIT_INTERVAL_MS": "50", "KAFKA_SESSION_TIMEOUT_MS": testserver.KafkaSessionTimeout,
	}
	maps.Copy(env, more)
	return env
}

func TestKafkaSourceConforms(t *testing.T) {
	t.Parallel()
	conformance.Source(t, func(t *testing.T) conformance.Origin {
		k := testserver.NewKafka(t)
		topic := k.NewTopic(1)
		return conformance.Origin{
			Command: command("source kafka", kafkaSourceEnv(k, topic, nil)), Outage: &k.Gate, GivesIDs: true,
			Add: func(records []string) { k.Produce(topic, records...) },
		}
	})
}

func TestKafkaSinkConforms(t *testing.T) {
	t.Parallel()
	conformance.Sink(t, func(t *testing.T) conformance.Destination {
		k := testserver.NewKafka(t)
		topic := k.NewTopic(3)
		return conformance.Destination{
			Command: command("sink kafka", map[string]string{"KAFKA_BROKERS": k.Brokers, "KAFKA_TOPIC": topic, "KAFKA_MESSAGE_KEY": "%{message}"}),
			Stored:  func() []string { return k.Values(topic) }, Outage: &k.Gate,
			Unacceptable: []byte(strings.Repeat("x", 1<<20)),
		}
	})
}
