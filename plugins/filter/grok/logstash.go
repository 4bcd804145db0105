package grok

import "github.com/numastash/numastash/pkg/lang/logstash"

var fromLogstash = []logstash.Import{{Rewrite: rewrite}}

func rewrite(d *logstash.Draft) {
	if d.UsesECS() {
		d.Note("patterns such as COMBINEDAPACHELOG give the legacy fields; for those of ECS, load Logstash's own with patterns_dir")
	}
	if d.Find("patterns_dir") != nil {
		d.Note("on a cluster, mount what patterns_dir names")
	}
}
