package kafka

import (
	"github.com/numastash/numastash/pkg/client/kafka"
	"github.com/numastash/numastash/pkg/lang/logstash"
)

var fromLogstash = []logstash.Import{{Codec: "plain", Rewrite: rewrite}}

func rewrite(d *logstash.Draft) {
	kafka.FromLogstash(d)
	if d.Find("topics_pattern") == nil {
		d.Default("topics", "logstash")
	} else {
		d.Ignore("topics_pattern counts", "topics")
	}
	d.Default("group_id", "logstash")
	d.Default("isolation_level", "read_uncommitted")
	d.Ignore("Numaflow's replicas do this", "consumer_threads")
	d.Ignore("offsets are committed once their events are stored", "enable_auto_commit")
	d.Ignore("a slow pipeline never loses its partitions", "max_poll_interval_ms", "poll_timeout_ms")
	if decoration := d.Choose("decorate_events", "none", "false", "basic", "true"); decoration == "basic" || decoration == "true" {
		d.Default("include_metadata", "true")
	}
	d.Note("@timestamp, where an event has none, is the record's time and not that of reading. The group is the same, so the two share its partitions until you stop Logstash")
}
