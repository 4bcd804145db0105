package importer

import (
	"regexp"
	"strings"
)

// adaptOutput sets what has another name or default in Logstash.
func (p *plugin) adaptOutput(v *vertex, theirs string) {
	switch theirs {
	case "stdout":
		p.encoding("rubydebug")
	case "file":
		p.encoding("json_lines")
		p.fileOutput(v)
	case "csv":
		p.rename("fields", "csv_columns")
		p.fill("codec", "csv")
		p.note("each file starts with a header")
		p.fileOutput(v)
	case "kafka":
		p.encoding("plain")
		p.kafkaOutput()
	case "s3":
		p.encoding("line")
		p.s3Output(v)
	case "http":
		p.httpOutput()
	}
}

func (p *plugin) fileOutput(v *vertex) {
	v.single = true
	p.note("on a cluster, mount a volume for the files, or they are lost with their pod")
	p.needless("every batch is synced to the disk", "flush_interval", "stale_cleanup_interval")
	p.choose("write_behavior", "append")
	p.choose("create_if_deleted", "true")
	p.choose("gzip", "false")
}

func (p *plugin) s3Output(v *vertex) {
	p.s3Connection()
	p.note("prefix is a folder, and objects are named part-<uuid>-<n>")
	p.needless("the journal under STATE_URL does this", "temporary_directory", "restore", "upload_queue_size", "upload_workers_count")
	p.needless("validate --connect tries the bucket", "validate_credentials_on_root_bucket")
	switch p.text("rotation_strategy") {
	case "size":
		p.needless("objects end by size alone", "time_file")
	case "time":
		p.needless("objects end by time alone", "size_file")
		fallthrough
	default:
		p.fill("time_file", "15")
	}
	p.fill("inactivity", "0")
	p.keepState(v)
}

func (p *plugin) httpOutput() {
	p.rename("http_method", "method")
	p.choose("format", "json")
	p.choose("content_type", "application/json")
	p.lacks("write the request's body as API_BODY", "mapping", "message")
	p.needless("a request that fails is always tried again", "automatic_retries", "retry_non_idempotent")
	p.note("an event that the service refuses is tried again and holds up the rest, where Logstash would drop it; see ON_REJECT")
	if url := p.text("url"); regexp.MustCompile(`^\w+://[^/?]*@`).MatchString(url) {
		p.refuse(p.find("url"), "has a login: move it to the options user and password")
	} else if strings.Contains(url, "hook") { // a webhook's address is its password
		p.hide(*p.take("url"), "API_URL")
	}
	p.hideEntries("headers", "the header", func(name, value string) bool {
		return secretWords().MatchString(name) || authScheme().MatchString(value)
	})
}
