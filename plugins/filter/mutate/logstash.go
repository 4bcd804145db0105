package mutate

import "github.com/numastash/numastash/pkg/lang/logstash"

var fromLogstash = []logstash.Import{{Rewrite: rewrite}}

func rewrite(d *logstash.Draft) {
	if d.Find("convert") != nil {
		d.Note("convert leaves what is no number as it is and tags the event _mutate_error, where Logstash writes 0")
	}
}
