package date

import "github.com/numastash/numastash/pkg/lang/logstash"

var fromLogstash = []logstash.Import{{Rewrite: rewrite}}

func rewrite(d *logstash.Draft) {
	if d.Find("timezone") == nil {
		d.Note("a time without an offset is read in UTC, not in the host's zone: set timezone if that differs")
	}
}
