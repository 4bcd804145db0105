package fingerprint

import (
	"strings"

	"github.com/numastash/numastash/pkg/lang/logstash"
)

var fromLogstash = []logstash.Import{{Rewrite: rewrite}}

func rewrite(d *logstash.Draft) {
	if d.UsesECS() {
		d.Default("target", "[event][hash]")
	}
	if key := d.Find("key"); key != nil {
		key.IsPublic = strings.EqualFold(d.Text("method"), "ipv4_network") // whose key is a length
	}
}
