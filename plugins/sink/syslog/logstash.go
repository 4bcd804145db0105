package syslog

import (
	"strings"

	"github.com/numastash/numastash/pkg/client/socket"
	"github.com/numastash/numastash/pkg/lang/logstash"
)

var fromLogstash = []logstash.Import{{Codec: "plain", Rewrite: func(d *logstash.Draft) {
	d.Default("protocol", "udp")
	d.Default("appname", "LOGSTASH")
	d.Default("procid", "-")
	socket.Import(d, d.Text("protocol") == "ssl-tcp")
	rewriteText(d)
	if d.Text("rfc") != "rfc5424" {
		d.Ignore("only rfc5424 has it", "msgid")
	}
	if d.Choose("use_labels", "true", "false") == "true" {
		d.Ignore("use_labels is on", "priority")
	} else {
		d.Ignore("use_labels is off", "facility", "severity")
		d.Default("priority", "%{syslog_pri}")
	}
	if facility := d.Text("facility"); strings.HasPrefix(facility, "lo") || facility == "ftp" || facility == "ntp" {
		d.Note("the facility gets its number in RFC 5424, where Logstash sends one that is lower")
	}
}}}

// rewriteText follows Logstash, where message is the format of a plain codec that has none.
func rewriteText(d *logstash.Draft) {
	switch {
	case d.Text("codec") == "plain" && d.Text("format") == logstash.DefaultFormat:
		d.Take("codec")
		d.Take("format")
	default:
		d.Default("codec", "json")
		d.Ignore("the codec makes the text", "message")
	}
}
