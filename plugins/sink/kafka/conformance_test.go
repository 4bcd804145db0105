package kafka_test

import (
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/conformance"
	kafkasink "github.com/numastash/numastash/plugins/sink/kafka"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

func TestMain(m *testing.M) { testkit.Main(m, kafkasink.Node) }

func TestKafkaSinkConforms(t *testing.T) {
	t.Parallel()
	conformance.Sink(t, func(t *testing.T) conformance.Destination {
		k := testserver.NewKafka(t)
		topic := k.NewTopic(3)
		return conformance.Destination{
			Command: testkit.Command("sink kafka", map[string]string{"KAFKA_BROKERS": k.Brokers, "KAFKA_TOPIC": topic, "KAFKA_MESSAGE_KEY": "%{message}"}),
			Stored:  func() []string { return k.Values(topic) }, Outage: &k.Gate,
			Unacceptable: []byte(strings.Repeat("x", 1<<20)),
		}
	})
}
