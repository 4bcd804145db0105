package syslog

import (
	"github.com/numastash/numastash/pkg/kit/listen"
	"github.com/numastash/numastash/pkg/lang/logstash"
)

var fromLogstash = []logstash.Import{{
	Codec: "plain",
	Rewrite: func(d *logstash.Draft) {
		listen.Import(d, false)
		if d.Find("grok_pattern") == nil {
			d.Note("RFC 5424, and headers without a host or a time, are parsed too, where Logstash tags them")
		}
	},
}}
