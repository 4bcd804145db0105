package opensearch

import (
	"strings"

	"github.com/numastash/numastash/pkg/client/opensearch"
	"github.com/numastash/numastash/pkg/lang/logstash"
)

// rewriteAmazon is for Amazon's fork of the elasticsearch output, whose protocol and port also hold for a host that is a URL.
func rewriteAmazon(d *logstash.Draft) {
	if d.Choose("protocol", "https", "http") == "https" {
		d.Default("ssl_enabled", "true")
	}
	d.Default("port", "443")
	if hosts := d.Find("hosts"); hosts != nil {
		hosts.Value.Text = withoutScheme(hosts.Value.Text)
		for i, host := range hosts.Value.Items {
			hosts.Value.Items[i].Text = withoutScheme(host.Text)
		}
	}
	d.Default("auth_type", "")
	d.Find("auth_type").Value = logstash.Value{Kind: logstash.Hash, Entries: []logstash.Entry{{Name: "type", Value: logstash.Value{Text: "aws_iam"}}}}
	d.Ignore("no health check is made", "skip_healthcheck")
	if d.TakeBool("skip_template_installation") {
		d.Take("manage_template")
		d.Default("manage_template", "false")
	}
	d.ECS = false // it has no such mode
	rewrite(d)
}

func withoutScheme(host string) string {
	return strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(host, "https://"), "http://"), "/")
}

func rewrite(d *logstash.Draft) {
	opensearch.FromLogstash(d)
	d.Ignore("servers have no mapping types any more", "document_type", "index_type")
	d.Ignore("the vertex's limits gather events", "flush_size", "idle_flush_time")
	d.Ignore("a repeated error is logged only now and then", "failure_type_logging_whitelist", "silence_errors_in_log")
	d.Ignore("every document that is refused is rejected", "dlq_custom_codes", "dlq_on_failed_indexname_interpolation")
	d.Ignore("requests are the same for every version", "default_server_major_version")
	d.Unsupported("write the join field with mutate, and set routing to the parent's id", "parent", "join_field")
	if level := d.Take("compression_level"); level != nil {
		d.Take("http_compression")
		if level.Value.Text == "0" {
			d.Default("http_compression", "false")
		}
	}
	if d.Choose("legacy_template", "true", "false") == "false" {
		d.Default("template_api", "composable")
	}
	dropUnused(d)
	// Logstash logs a document that is refused, and goes on.
	d.FallsBack = true
	d.Note("a document that the server refuses goes to the pod's log; give the vertex a fallback sink of your own to keep it")
	if action := d.Text("action"); d.Find("document_id") != nil && (action == "create" || strings.Contains(action, "%{") || d.Text("data_stream") == "true") {
		d.Default("drop_error_types", "version_conflict_engine_exception")
	}
}

// dropUnused leaves out what Logstash accepts without effect, and the sink would refuse.
func dropUnused(d *logstash.Draft) {
	if action := d.Text("action"); action != "update" && !strings.Contains(action, "{") {
		d.Ignore("the action is not update", "upsert", "script", "scripted_upsert")
	}
	if d.Text("doc_as_upsert") == "true" || d.Text("scripted_upsert") == "true" {
		d.Ignore("doc_as_upsert or scripted_upsert comes first", "upsert")
	}
	if d.Text("manage_template") == "false" {
		d.Ignore("manage_template is false", "template")
	}
	if d.Text("ilm_enabled") != "false" && d.Find("ilm_rollover_alias") != nil {
		d.Ignore("the rollover alias takes its place", "index")
	}
	if d.Text("ilm_enabled") == "false" || d.Find("index") != nil {
		d.Ignore("no rollover alias is used", "ilm_rollover_alias", "ilm_pattern", "ilm_policy")
	}
	if d.Find("index") != nil {
		d.Take("ilm_enabled")
	}
}
