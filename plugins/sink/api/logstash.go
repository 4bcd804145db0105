package api

import (
	"regexp"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/lang/logstash"
)

var fromLogstash = []logstash.Import{{Name: "http", Renamed: map[string]string{"http_method": "method"}, Destination: "url", Rewrite: rewrite}}

func rewrite(d *logstash.Draft) {
	d.Choose("format", "json")
	d.Choose("content_type", "application/json")
	d.Unsupported("write the request's body as API_BODY", "mapping", "message")
	d.Ignore("a request that fails is always tried again", "automatic_retries", "retry_non_idempotent")
	d.Note("an event that the service refuses is tried again and holds up the rest, where Logstash would drop it; see ON_REJECT")
	if url := d.Text("url"); regexp.MustCompile(`^\w+://[^/?]*@`).MatchString(url) {
		d.Refuse(d.Find("url"), "has a login: move it to the options user and password")
	} else if strings.Contains(url, "hook") { // a webhook's address is its password
		d.Hide("url")
	}
	d.HideEntries("headers", "the header", func(name, value string) bool {
		return config.LooksSecret(name) || regexp.MustCompile(`(?i)^(basic|bearer|token|api-?key) `).MatchString(value)
	})
	if headers := d.Find("headers"); headers != nil {
		headers.KeepsReferences = true
	}
}
