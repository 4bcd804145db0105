package kafka_test

import (
	"crypto/tls"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"

	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

const kafkaBuiltIns = `apiVersion: numaflow.numaproj.io/v1alpha1
kind: Pipeline
metadata: {name: copy}
spec:
  vertices:
    - {name: in, source: {kafka: {topic: from, consumerGroup: copiers, %[1]s}}}
    - {name: keyed, sink: {kafka: {topic: keyed, setKey: true, config: "compression.type: gzip", %[2]s}}}
    - {name: bare, sink: {kafka: {topic: bare, %[2]s}}}
  edges: [{from: in, to: keyed}, {from: in, to: bare}]
---
{apiVersion: v1, kind: Secret, metadata: {name: access}, stringData: {user: ann, cert: %[3]q, key: %[4]q}}
`

func TestKafkaBuiltIns(t *testing.T) {
	t.Parallel()
	server, certificate, key := testserver.MutualTLS(t)
	k := testserver.NewFakeKafka(t, kfake.TLS(server), kfake.EnableSASL(), kfake.Superuser("PLAIN", "ann", "hush-right"), kfake.SeedTopics(1, "from", "keyed", "bare"))
	k.Access = []kgo.Opt{
		kgo.DialTLSConfig(&tls.Config{RootCAs: server.ClientCAs, Certificates: server.Certificates}), kgo.SASL(plain.Auth{User: "ann", Pass: "hush-right"}.AsMechanism()),
	}
	value := strings.Repeat("not JSON ", 50)
	k.ProduceRecords([]*kgo.Record{{Topic: "from", Key: []byte("k"), Value: []byte(value), Headers: []kgo.RecordHeader{{Key: "h", Value: []byte("v")}}}})
	access := `brokers: ["` + strings.ReplaceAll(k.Brokers, ",", `", "`) + `"], ` +
		`tls: {caCertSecret: {name: access, key: cert}, certSecret: {name: access, key: cert}, keySecret: {name: access, key: key}}, ` +
		`sasl: {mechanism: PLAIN, plain: {handshake: true, userSecret: {name: access, key: user}, passwordSecret: {name: access, key: PASSWORD}}}`
	path, scratch := testkit.WriteFile(t, t.TempDir(), "pipeline.yaml", fmt.Sprintf(kafkaBuiltIns, access, access, certificate, key)), t.TempDir()
	for range 2 { // the second finds nothing new
		if _, stderr, status := testkit.Run(t, "run --once "+path, map[string]string{"PASSWORD": "hush-right", "TMPDIR": scratch}, ""); status != 0 {
			t.Fatal(stderr)
		}
	}
	for topic, key := range map[string]string{"keyed": "k 1", "bare": " 0"} {
		var got []string
		for _, record := range k.Consume(topic) {
			got = append(got, fmt.Sprintf("%s %d %s%s", record.Key, record.Attrs.CompressionType(), record.Value, record.Headers))
		}
		testkit.Equal(t, topic, got, []string{key + " " + value + "[{X-NF-Kafka-TopicName from} {__key_0 k} {__key_len 1} {h v}]"})
	}
	testkit.Equal(t, "committed", k.Committed("copiers", "from", 0), 1)
	left, err := os.ReadDir(scratch)
	testkit.Check(t, err)
	testkit.Equal(t, "secrets left on disk", len(left), 0)
}

func TestKafkaBuiltInsRefuseByName(t *testing.T) {
	t.Parallel()
	source := `brokers: ["127.0.0.1:1"], kafkaVersion: "2.0", config: "max.poll.interval.ms: 5", sasl: {mechanism: GSSAPI, gssapi: {}}`
	sink := `brokers: ["127.0.0.1:1"], tls: {insecureSkipVerify: true, caCertSecret: {name: access, key: absent}}`
	path := testkit.WriteFile(t, t.TempDir(), "pipeline.yaml", fmt.Sprintf(kafkaBuiltIns, source, sink, "", ""))
	_, stderr, status := testkit.Run(t, "run "+path, nil, "")
	for _, name := range []string{"kafkaVersion", "max.poll.interval.ms", "GSSAPI", "insecureSkipVerify", "the key absent of the Secret access"} {
		if status != 2 || !strings.Contains(stderr, name) {
			t.Errorf("run does not refuse %s:\n%s", name, stderr)
		}
	}
	if _, stderr, status = testkit.Run(t, "validate "+path, nil, ""); status != 0 {
		t.Errorf("a cluster takes it, but validate says:\n%s", stderr)
	}
}
