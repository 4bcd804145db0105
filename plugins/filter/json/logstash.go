package json

import "github.com/numastash/numastash/pkg/lang/logstash"

var fromLogstash = []logstash.Import{{Rewrite: rewrite}}

func rewrite(d *logstash.Draft) {
	d.ParsesJSON = d.Find("target") == nil
}
