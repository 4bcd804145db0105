package testkit

import (
	"maps"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/harness"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow/wire"
	"github.com/numastash/numastash/test/testserver"
)

// KafkaSourceEnv reads a topic from its start, in a group of the topic's name, and commits often.
// Its session outlasts a busy machine's stalls, after which records would come again.
func KafkaSourceEnv(k *testserver.Kafka, topic string, more map[string]string) map[string]string {
	env := map[string]string{
		"KAFKA_BROKERS": k.Brokers, "KAFKA_TOPICS": topic, "KAFKA_GROUP_ID": topic, "KAFKA_AUTO_OFFSET_RESET": "earliest",
		"KAFKA_AUTO_COMMIT_INTERVAL_MS": "50", "KAFKA_SESSION_TIMEOUT_MS": "6000", "KAFKA_HEARTBEAT_INTERVAL_MS": "200",
	}
	maps.Copy(env, more)
	return env
}

// KafkaOptions takes OPTION=value, and leaves the prefix off those that start with AWS_.
func KafkaOptions(options ...string) map[string]string {
	env := map[string]string{}
	for _, option := range options {
		if !strings.HasPrefix(option, "AWS_") {
			option = "KAFKA_" + option
		}
		name, value, _ := strings.Cut(option, "=")
		env[name] = value
	}
	return env
}

// KafkaPasswordLogin returns the options of a login, for [KafkaOptions].
func KafkaPasswordLogin(mechanism, password string) []string {
	return []string{"SASL_MECHANISM=" + mechanism, "SASL_USERNAME=" + testserver.KafkaUser, "SASL_PASSWORD=" + password}
}

// WriteToKafka gives the sink one batch, and returns its answers.
func WriteToKafka(t *testing.T, k *testserver.Kafka, env map[string]string, batch ...event.Message) (statuses []node.Status, reasons []string) {
	t.Helper()
	env["KAFKA_BROKERS"], env["KAFKA_ON_REJECT"] = k.Brokers, "fallback"
	sink, err := harness.StartSink(t.Context(), Command("sink kafka", env), wire.Sink)
	Check(t, err)
	results, err := sink.Write(t.Context(), batch)
	Check(t, err)
	Check(t, sink.Close())
	for _, result := range results {
		statuses, reasons = append(statuses, result.Status), append(reasons, result.Reason)
	}
	return statuses, reasons
}
