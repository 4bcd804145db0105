package mqtt_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/pkg/nodetest"
	mqttsource "github.com/numastash/numastash/plugins/source/mqtt"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

func TestMain(m *testing.M) { testkit.Main(m, mqttsource.Node) }

func TestMQTTSourceConforms(t *testing.T) {
	t.Parallel()
	conformance.Source(t, func(t *testing.T) conformance.Origin {
		m := testserver.NewMosquitto(t)
		m.OpenSession("reader", "in/#")
		return conformance.Origin{
			Command: testkit.Command("source mqtt", testkit.MQTTSourceEnv(m)), Outage: &m.Gate,
			Add: func(records []string) { m.Publish("in/a", records...) },
		}
	})
}

func TestMQTTSessions(t *testing.T) {
	t.Parallel()
	m := testserver.NewMosquitto(t)
	read := func(more map[string]string) string {
		t.Helper()
		messages, err := nodetest.StartSource(t, mqttsource.Node, testkit.MQTTSourceEnv(m), map[string]string{"MQTT_MODE": "batch", "MQTT_QOS": "2"}, more).All()
		testkit.Check(t, err)
		var all []string
		for _, message := range messages {
			all = append(all, string(message.Payload)+string(message.Metadata)+message.Headers["unit"])
		}
		return strings.Join(all, " ")
	}
	m.Run("", "mosquitto_pub", "-t", "in/a", "-m", "1", "-r", "-D", "publish", "user-property", "unit", "kg")
	if got := read(nil); got != `1{"mqtt":{"topic":"in/a","qos":2,"retained":true}}kg` {
		t.Errorf("the first run gives %s", got)
	}
	m.Publish("in/b", "2")
	testkit.Check(t, nodetest.StartSource(t, mqttsource.Node, testkit.MQTTSourceEnv(m)).Connect(t.Context()))
	if got := read(nil); got != `2{"mqtt":{"topic":"in/b","qos":2,"retained":false}}` {
		t.Errorf("the second run gives %s", got)
	}
	m.Publish("in/b", "3")
	if got := read(map[string]string{"MQTT_TOPICS": "other"}); got != "" {
		t.Errorf("a filter that was taken out gives %s", got)
	}

	stream := nodetest.StartSource(t, mqttsource.Node, testkit.MQTTSourceEnv(m), map[string]string{"MQTT_KEEP_ALIVE": "1s"})
	m.Publish("in/b", "4")
	before, _ := stream.Take(1, time.Minute)
	m.Restart()
	if after, _ := stream.Take(1, time.Minute); len(before) != 1 || len(after) != 1 || !strings.Contains(string(after[0].Payload), "the broker has lost it") {
		t.Errorf("a lost session gives %s", nodetest.Payloads(after))
	}
}

func TestMQTTReportsASessionThatWasLostWhileItWasStopped(t *testing.T) {
	t.Parallel()
	m, store := testserver.NewMosquitto(t), "file://"+t.TempDir()
	expect := func(when, clientID string, failures int) {
		t.Helper()
		messages, err := nodetest.StartSource(t, mqttsource.Node, testkit.MQTTSourceEnv(m), map[string]string{"MQTT_MODE": "batch", "MQTT_CLIENT_ID": clientID, "STATE_URL": store}).All()
		testkit.Check(t, err)
		if got := strings.Join(nodetest.Payloads(messages), " "); len(messages) != failures || strings.Count(got, "the broker has lost it") != failures {
			t.Errorf("%s gives %q", when, got)
		}
	}
	expect("the first start", "reader", 0)
	expect("a start with the session", "reader", 0)
	m.Restart()
	expect("a start without the session", "reader", 1)
	expect("the start after that", "reader", 0)
	expect("the first start under another name", "other", 0)
}

func TestMQTTShardsShareAGroup(t *testing.T) {
	t.Parallel()
	m := testserver.NewMosquitto(t)
	read := func(replica string) []string {
		messages, err := nodetest.StartSource(t, mqttsource.Node, testkit.MQTTSourceEnv(m),
			map[string]string{"MQTT_MODE": "batch", "MQTT_SHARED_GROUP": "g", "MQTT_SHARDS": "2", "NUMAFLOW_REPLICA": replica}).All()
		testkit.Check(t, err)
		return nodetest.Payloads(messages)
	}
	_, _ = read("0"), read("1")
	m.Publish("in/a", "1", "2", "3", "4")
	if first, second := read("0"), read("1"); len(first) != 2 || strings.Join(slices.Sorted(slices.Values(append(first, second...))), "") != "1234" {
		t.Errorf("the shards read %s and %s", first, second)
	}
}

func TestMQTTCountsANewSessionWithoutAStore(t *testing.T) {
	t.Parallel()
	variables := testkit.MQTTSourceEnv(testserver.NewMosquitto(t))
	variables["MQTT_MODE"] = "batch"
	host, expect := testkit.WatchedHost(t, variables)
	for range 2 {
		feed, err := host.NewFeed(mqttsource.Node)
		testkit.Check(t, err)
		for err == nil {
			_, err = feed.Read(t.Context(), 1, time.Minute)
		}
		testkit.Check(t, feed.Close())
		expect("1", "the session reader is new")
	}
}
