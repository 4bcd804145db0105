package tcp

import (
	"github.com/numastash/numastash/pkg/kit/listen"
	"github.com/numastash/numastash/pkg/lang/logstash"
)

var fromLogstash = []logstash.Import{{
	Codec: "line",
	Rewrite: func(d *logstash.Draft) {
		listen.Import(d, true)
		if d.Text("codec") == "json" && d.UsesECS() { // Logstash takes json_lines for it
			d.Default("keep_original", "false")
		}
		d.Choose("mode", "server")
		d.Ignore("dead connections are always noticed", "tcp_keep_alive", "data_timeout")
		if d.Choose("dns_reverse_lookup_enabled", "true", "false") == "true" {
			d.Note("a sender is known by its address, and its name is not looked up")
		}
	},
}}
