package mqtt_test

import (
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/pkg/nodetest"
	mqttsink "github.com/numastash/numastash/plugins/sink/mqtt"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

func TestMain(m *testing.M) { testkit.Main(m, mqttsink.Node) }

func TestMQTTSinkConforms(t *testing.T) {
	t.Parallel()
	conformance.Sink(t, func(t *testing.T) conformance.Destination {
		m := testserver.NewMosquitto(t, "max_packet_size 1000")
		return conformance.Destination{
			Command: testkit.Command("sink mqtt", map[string]string{"MQTT_BROKER": m.Address, "MQTT_TOPIC": "out/%{message}"}),
			Stored:  m.Record("%p"), Outage: &m.Gate, Unacceptable: []byte(`{"message":"0","more":"` + strings.Repeat("x", 1000) + `"}`),
		}
	})
}

func TestMQTTSinkAnswers(t *testing.T) {
	t.Parallel()
	for qos, most := range map[string]string{"0": "100", "1": "1000", "2": "1000"} { // with QoS 0 the broker has no way to refuse
		m := testserver.NewMosquitto(t, "message_size_limit 100", "queue_qos0_messages true", "acl_file "+testkit.WriteFile(t, t.TempDir(), "acl", "topic deny out/secret\ntopic out/+\n"))
		recorded := m.Record("%t %q")
		sink, err := nodetest.NewWriter(t, mqttsink.Node, map[string]string{"BROKER": m.Address, "TOPIC": "out/%{id}", "QOS": qos, "MAX_MESSAGE_BYTES": most})
		testkit.Check(t, err)
		got, reasons := nodetest.Answers(t, sink, `{"id":"`+strings.Repeat("x", 100)+`"}`, `{"id":"a/#"}`, `{}`, `{"id":"\u0000+"}`)
		if topics := recorded(); got != "rejected stored rejected stored" || !slices.Equal(topics, []string{"out/a%2F%23 " + qos, "out/%00%2B " + qos}) {
			t.Errorf("QoS %s: %s (%s), and the broker has %q", qos, got, reasons, topics)
		}
		if got, reason := nodetest.Answers(t, sink, `{"id":"secret"}`); qos != "0" && (got != "retry" || !strings.Contains(reason, "not authorized")) {
			t.Errorf("QoS %s: a forbidden topic gives %s: %s", qos, got, reason)
		}
	}
}

func TestMQTTSecurity(t *testing.T) {
	t.Parallel()
	_, certificate, key := testserver.MutualTLS(t)
	dir := t.TempDir()
	certificateFile, keyFile, passwords := testkit.WriteFile(t, dir, "cert", certificate), testkit.WriteFile(t, dir, "key", key), testkit.WriteFile(t, dir, "users", "ann:hush-right\n")
	testserver.NewMosquitto(t) // which skips
	testkit.Check(t, exec.Command("mosquitto_passwd", "-U", passwords).Run())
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
		testkit.Check(t, err)
		answer, reason := nodetest.Answers(t, sink, "1")
		if works := failure == ""; answer == "rejected" || (answer == "stored") != works || !strings.Contains(reason, failure) || (sink.Connect(t.Context()) == nil) != works {
			t.Errorf("without %s: %s: %s", without, answer, reason)
		}
	}
}

func TestMQTTCountsMessagesForNobody(t *testing.T) {
	t.Parallel()
	m := testserver.NewMosquitto(t)
	m.OpenSession("reader", "heard")
	host, expect := testkit.WatchedHost(t, map[string]string{"MQTT_BROKER": m.Address, "MQTT_TOPIC": "%{message}"})
	sink, err := host.NewWriter(mqttsink.Node)
	testkit.Check(t, err)
	defer func() { _ = sink.Close() }()
	nodetest.Answers(t, sink, "heard", "unheard", "heard")
	expect("1", "nobody subscribes")
}
