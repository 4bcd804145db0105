package kafka_test

import (
	"testing"

	"github.com/numastash/numastash/pkg/conformance"
	kafkasink "github.com/numastash/numastash/plugins/sink/kafka"
	kafkasource "github.com/numastash/numastash/plugins/source/kafka"
	"github.com/numastash/numastash/plugins/source/stdin"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

func TestMain(m *testing.M) { testkit.Main(m, kafkasource.Node, kafkasink.Node, stdin.Node) }

func TestKafkaSourceConforms(t *testing.T) {
	t.Parallel()
	conformance.Source(t, func(t *testing.T) conformance.Origin {
		k := testserver.NewKafka(t)
		topic := k.NewTopic(1)
		return conformance.Origin{
			Command: testkit.Command("source kafka", testkit.KafkaSourceEnv(k, topic, nil)), Outage: &k.Gate, GivesIDs: true,
			Add: func(records []string) { k.Produce(topic, records...) },
		}
	})
}
