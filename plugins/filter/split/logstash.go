package split

import (
	"cmp"

	"github.com/numastash/numastash/pkg/lang/logstash"
)

var fromLogstash = []logstash.Import{{Rewrite: rewrite}}

func rewrite(d *logstash.Draft) {
	d.Default("target", cmp.Or(d.Text("field"), "message"))
}
