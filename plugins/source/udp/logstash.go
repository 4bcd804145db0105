package udp

import (
	"github.com/numastash/numastash/pkg/kit/listen"
	"github.com/numastash/numastash/pkg/lang/logstash"
)

var fromLogstash = []logstash.Import{{
	Codec: "plain",
	Rewrite: func(d *logstash.Draft) {
		listen.Import(d, false)
		d.Ignore("no datagram is cut short", "buffer_size")
		d.Ignore("UDP_QUEUE_BYTES is the queue's size", "queue_size")
	},
}}
