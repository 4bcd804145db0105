package kafka

import (
	"github.com/numastash/numastash/pkg/client/kafka"
	"github.com/numastash/numastash/pkg/lang/logstash"
)

var fromLogstash = []logstash.Import{{Renamed: map[string]string{"topic_id": "topic"}, Codec: "plain", Destination: "topic", Rewrite: rewrite}}

func rewrite(d *logstash.Draft) {
	kafka.FromLogstash(d)
	d.Ignore("the vertex's limits gather events", "linger_ms", "buffer_memory")
	d.Note("the topic must exist. A record that came from Kafka keeps its headers, and without message_key its key")
}
