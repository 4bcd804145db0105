package testkit

import (
	"slices"

	"github.com/numastash/numastash/test/testserver"
)

// MQTTSourceEnv subscribes to in/# as the client "reader".
func MQTTSourceEnv(m *testserver.Mosquitto) map[string]string {
	return map[string]string{"MQTT_BROKER": m.Address, "MQTT_TOPICS": "in/#", "MQTT_CLIENT_ID": "reader", "MQTT_BATCH_IDLE": "300ms"}
}

// RocketEnv returns the options that reach the server as its administrator, and more as pairs of name and value.
func RocketEnv(r *testserver.RocketMQ, prefix string, more ...string) map[string]string {
	env := map[string]string{}
	for pair := range slices.Chunk(append([]string{"NAME_SERVERS", r.Address, "TOPIC", r.Topic, "ACCESS_KEY", testserver.RocketAdmin, "SECRET_KEY", testserver.RocketKey}, more...), 2) {
		env[prefix+pair[0]] = pair[1]
	}
	return env
}

// RocketMessages returns a message for each body.
func RocketMessages(bodies ...string) (messages []testserver.RocketMessage) {
	for _, body := range bodies {
		messages = append(messages, testserver.RocketMessage{Body: body})
	}
	return messages
}
