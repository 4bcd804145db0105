package test

import (
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/pkg/nodetest"
	mqttsink "github.com/numastash/numastash/plugins/sink/mqtt"
	mqttsource "github.com/numastash/numastash/plugins/source/mqtt"
	"github.com/numastash/numastash/test/testserver"
)

func mqttSourceEnv(m *testserver.Mosquitto) map[string]string {
	return map[string]string{"MQTT_BROKER": m.Address, "MQTT_TOPICS": "in/#", "MQTT_CLIENT_ID": "reader", "MQTT_BATCH_IDLE": "300ms"}
}

func TestMQTTSourceConforms(t *testing.T) {
	t.Parallel()
	conformance.Source(t, func(t *testing.T) conformance.Origin {
		m := testserver.NewMosquitto(t)
		m.OpenSession("reader", "in/#")
		return conformance.Origin{
			Command: command("source mqtt", mqttSourceEnv(m)), Outage: &m.Gate,
			Add: func(records []string) { m.Publish("in/a", records...) },
		}
	})
}

func TestMQTTSinkConforms(t *testing.T) {
	t.Parallel()
	conformance.Sink(t, func(t *testing.T) conformance.Destination {
		m := testserver.NewMosquitto(t, "max_packet_size 1000")
		return conformance.Destination{
			Command: command("sink mqtt", map[string]string{"MQTT_BROKER": m.Address, "MQTT_TOPIC": "out/%{message}"}),
			Stored:  m.Record("%p"), Outage: &m.Gate, Unacceptable: []byte(`{"message":"0","more":"` + strings.Repeat("x", 1000) + `"}`),
		}
	})
}

func TestMQTTSinkAnswers(t *testing.T) {
	t.Parallel()
	for qos, most := range map[string]string{"0": "100", "1": "1000", "2": "1000"} { // with QoS 0 the broker has no way to refuse
		m := testserver.NewMosquitto(t, "message_size_limit 100", "queue_qos0_messages true", "acl_file "+writeFile(t, t.TempDir(), "acl", "topic deny out/secret\ntopic out/+\n"))
		recorded := m.Record("%t %q")
		sink, err := nodetest.NewWriter(t, mqttsink.Node, map[string]string{"BROKER": m.Address, "TOPIC": "out/%{id}", "QOS": qos, "MAX_MESSAGE_BYTES": most})
		check(t, err)
		got, reasons := nodetest.Answers(t, sink, `{"id":"`+strings.Repeat("x", 100)+`"}`, `{"id":"a/#"}`, `{}`, `{"id":"\u0000+"}`)
		if topics := recorded(); got != "rejected stored rejected stored" || !slices.Equal(topics, []string{"out/a%2F%23 " + qos, "out/%00%2B " + qos}) {
			t.Errorf("QoS %s: %s (%s), and the broker has %q", qos, got, reasons, topics)
		}
		if got, reason := nodetest.Answers(t, sink, `{"id":"secret"}`); qos != "0" && (got != "retry" || !strings.Contains(reason, "not authorized")) {
			t.Errorf("QoS %s: a forbidden topic gives %s: %s", qos, got, reason)
		}
	}
}

func TestMQTTSessions(t *testing.T) {
	t.Parallel()
	m := testserver.NewMosquitto(t)
	read := func(more map[string]string) string {
		t.Helper()
		messages, err := nodetest.StartSource(t, mqttsource.Node, mqttSourceEnv(m), map[string]string{"MQTT_MODE": "batch", "MQTT_QOS": "2"}, more).All()
		check(t, err)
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
	check(t, nodetest.StartSource(t, mqttsource.Node, mqttSourceEnv(m)).Connect(t.Context()))
	if got := read(nil); got != `2{"mqtt":{"topic":"in/b","qos":2,"retained":false}}` {
		t.Errorf("the second run gives %s", got)
	}
	m.Publish("in/b", "3")
	if got := read(map[string]string{"MQTT_TOPICS": "other"}); got != "" {
		t.Errorf("a filter that was taken out gives %s", got)
	}

	stream := nodetest.StartSource(t, mqttsource.Node, mqttSourceEnv(m), map[string]string{"MQTT_KEEP_ALIVE": "1s"})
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
		messages, err := nodetest.StartSource(t, mqttsource.Node, mqttSourceEnv(m), map[string]string{"MQTT_MODE": "batch", "MQTT_CLIENT_ID": clientID, "STATE_URL": store}).All()
		check(t, err)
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
		messages, err := nodetest.StartSource(t, mqttsource.Node, mqttSourceEnv(m),
			map[string]string{"MQTT_MODE": "batch", "MQTT_SHARED_GROUP": "g", "MQTT_SHARDS": "2", "NUMAFLOW_REPLICA": replica}).All()
		check(t, err)
		return nodetest.Payloads(messages)
	}
	_, _ = read("0"), read("1")
	m.Publish("in/a", "1", "2", "3", "4")
	if first, second := read("0"), read("1"); len(first) != 2 || strings.Join(slices.Sorted(slices.Values(append(first, second...))), "") != "1234" {
		t.Errorf("the shards read %s and %s", first, second)
	}
}

func TestMQTTSecurity(t *testing.T) {
	t.Parallel()
	_, certificate, key := testserver.MutualTLS(t)
	dir := t.TempDir()
	certificateFile, keyFile, passwords := writeFile(t, dir, "cert", certificate), writeFile(t, dir, "key", key), writeFile(t, dir, "users", "ann:hush-right\n")
	testserver.NewMosquitto(t) // which skips
	check(t, exec.Command("mosquitto_passwd", "-U", passwords).Run())
	m := testserver.NewMosquitto(t, "allow_anonymous false", "password_file "+passwords,
		"cafile "+certificateFile, "certfile "+certificateFile, "keyfile "+keyFile, "require_certificate true")
	right := map[string]string{
		"BROKER": "mqtts://" + m.Address, "USERNAME": "ann", "PASSWORD": "hush-right", "TOPIC": "out",
		"TLS_CA_FILE": certificateFile, "TLS_CERT_FILE": certificateFile, "TLS_KEY_FILE": keyFile,
	}
	for failure, without := range map[string][]string{
		"": nil, "the login is refused": {"PASSWORD"}, "not trusted": {"TLS_CA_FILE"}, "the broker 127": {"TLS_CERT_FILE", "TLS_KEY_FILE"},
	} {
		options := maps.Clone(right)
		maps.DeleteFunc(options, func(name, _ string) bool { return slices.Contains(without, name) })
		sink, err := nodetest.NewWriter(t, mqttsink.Node, options)
		check(t, err)
		answer, reason := nodetest.Answers(t, sink, "1")
		if works := failure == ""; answer == "rejected" || (answer == "stored") != works || !strings.Contains(reason, failure) || (sink.Connect(t.Context()) == nil) != works {
			t.Errorf("without %s: %s: %s", without, answer, reason)
		}
	}
}
