package opensearch

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/numastash/numastash/pkg/client/opensearch"
	"github.com/numastash/numastash/pkg/lang/logstash"
)

var fromLogstash = []logstash.Import{{Rewrite: rewrite}}

func rewrite(d *logstash.Draft) {
	opensearch.FromLogstash(d)
	d.Choose("query_type", "dsl")
	d.Choose("response_type", "hits")
	d.Ignore("one scroll reads the hits", "scan", "slices", "search_api", "schedule_overlap")
	d.Ignore("the position is kept under STATE_URL", "last_run_metadata_path")
	d.ParsesJSON = true
	seed := cmp.Or(d.Text("tracking_field_seed"), "1970-01-01T00:00:00Z")
	d.Take("tracking_field_seed")
	query, field := d.Find("query"), d.Find("tracking_field")
	if query != nil { // Logstash's default, which would keep a search from being resumed
		query.Value.Text = regexp.MustCompile(`,\s*"sort"\s*:\s*\[\s*"_doc"\s*\]|"sort"\s*:\s*\[\s*"_doc"\s*\]\s*,?`).ReplaceAllString(query.Value.Text, "")
	}
	if field == nil || !strings.Contains(d.Text("query"), ":last_value") {
		d.Ignore("the query has no :last_value", "tracking_field")
	} else { // the source adds a range of its own
		query.Value.Text = strings.NewReplacer(":last_value", seed, ":present", "now").Replace(query.Value.Text)
		path := strings.TrimPrefix(field.Value.Text, "["+strings.Trim(d.Text("target"), "[]")+"]")
		field.Value.Text = strings.ReplaceAll(strings.Trim(path, "[]"), "][", ".")
	}
	d.KeepPosition(true)
}
