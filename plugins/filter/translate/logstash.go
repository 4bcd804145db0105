package translate

import "github.com/numastash/numastash/pkg/lang/logstash"

var fromLogstash = []logstash.Import{{Renamed: map[string]string{"field": "source", "destination": "target"}, Rewrite: rewrite}}

func rewrite(d *logstash.Draft) {
	if d.UsesECS() && d.Find("source") != nil {
		d.Default("target", d.Text("source"))
	}
	if d.Find("dictionary_path") != nil {
		d.Note("on a cluster, mount what dictionary_path names")
	}
}
