package beats

import (
	"github.com/numastash/numastash/pkg/kit/listen"
	"github.com/numastash/numastash/pkg/lang/logstash"
)

var fromLogstash = []logstash.Import{
	{Codec: plainCodec, Rewrite: rewrite},
	{Name: "elastic_agent", Codec: plainCodec, Rewrite: rewrite},
	{Name: "lumberjack", Codec: plainCodec, Rewrite: rewriteLumberjack},
}

func rewrite(d *logstash.Draft) {
	listen.Import(d, d.Find("ssl_certificate_authorities") != nil)
	d.Ignore("each connection is served on its own", "executor_threads", "event_loop_threads")
	d.Ignore("a full pipeline holds the shippers back", "congestion_threshold")
	d.Ignore("shippers send UTF-8", "charset")
	d.Choose("add_hostname", "false")
	d.Choose("target_field_for_codec", "message")
	if d.TakeBool("ssl_peer_metadata") {
		d.Default("enrich", "all")
	}
}

// Logstash's lumberjack input always has TLS, and adds nothing to an event.
func rewriteLumberjack(d *logstash.Draft) {
	d.Note("only version 2 of the protocol is read: the Beats speak it, but logstash-forwarder does not")
	d.Default("ssl_enabled", "true")
	d.Default("enrich", "none")
	rewrite(d)
}
