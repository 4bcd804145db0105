package http

import (
	"strings"

	"github.com/numastash/numastash/pkg/kit/listen"
	"github.com/numastash/numastash/pkg/lang/logstash"
)

var fromLogstash = []logstash.Import{{
	Codec:   "plain",
	Renamed: map[string]string{"verify_mode": "ssl_verify_mode"},
	Rewrite: func(d *logstash.Draft) {
		listen.Import(d, false)
		d.Ignore("requests are served as they come, while MAX_PENDING_BYTES lasts", "threads", "max_pending_requests")
		d.Note("headers with credentials are left out, and a body's own fields, such as host, are not overwritten")
		if d.Find("max_content_length") == nil {
			d.Note("a body may have 10 MiB, and not 100; max_content_length raises that")
		}
		d.ParsesJSON = true
		importCodecs(d)
	},
}}

func importCodecs(d *logstash.Draft) {
	codecs := d.Take("additional_codecs")
	if codecs == nil {
		d.Default("json_types", "application/json")
		return
	}
	var types []string
	for _, entry := range codecs.Value.AsHash().Entries {
		if entry.Value.Text != "json" && entry.Value.Text != "json_lines" {
			d.Refuse(codecs, "is supported only for the codecs json and json_lines")
		}
		types = append(types, entry.Name)
	}
	d.Default("json_types", "["+strings.Join(types, ", ")+"]")
	d.Find("json_types").IsListText = true
}
