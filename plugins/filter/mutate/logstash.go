package mutate

import (
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/lang/logstash"
)

func fromLogstash(d *logstash.Draft) {
	if o := d.Find("convert"); o != nil {
		converts := func(prefixes ...string) bool {
			return slices.ContainsFunc(o.Value.AsHash().Entries, func(e logstash.Entry) bool {
				return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(e.Value.Text, prefix) })
			})
		}
		if converts("integer", "float") {
			d.Note("convert leaves what is no number as it is and tags the event _mutate_error, where Logstash writes 0")
		}
		if converts("boolean") {
			d.Default("lenient_booleans", "true")
		}
	}
	if o := d.Find("gsub"); o != nil && slices.ContainsFunc(o.Value.Items, func(v logstash.Value) bool { return strings.Contains(v.Text, "%{") }) {
		d.Default("gsub_quotes_fields", "false")
	}
}
