package multiline

import "github.com/numastash/numastash/pkg/lang/logstash"

var fromLogstash = []logstash.Import{{
	Renamed: map[string]string{"pattern": "multiline_pattern", "negate": "multiline_negate", "what": "multiline_what"},
	Rewrite: func(d *logstash.Draft) {
		d.Ignore("the last event goes on once its file is quiet", "auto_flush_interval")
		d.Ignore("NUMASTASH_MAX_RECORD_BYTES is the limit", "max_lines", "max_bytes")
	},
}}
