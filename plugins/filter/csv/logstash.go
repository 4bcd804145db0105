package csvfilter

import "github.com/numastash/numastash/pkg/lang/logstash"

var fromLogstash = []logstash.Import{{Rewrite: rewrite}}

func rewrite(d *logstash.Draft) {
	d.Unsupported("remove this filter, and give the source CODEC=csv, which reads each file's header", "autodetect_column_names")
}
