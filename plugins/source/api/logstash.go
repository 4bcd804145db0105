package api

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/numastash/numastash/pkg/kit/webapi"
	"github.com/numastash/numastash/pkg/lang/logstash"
)

var fromLogstash = []logstash.Import{{Name: "http_poller", Codec: "plain", Split: onePerURL, Rewrite: rewritePoller}}

func onePerURL(poller *logstash.Plugin) (pollers []*logstash.Plugin) {
	if poller.Option("codec").Text == "" {
		poller = poller.With("codec", logstash.Value{Text: "json"})
	}
	for _, url := range poller.Option("urls").AsHash().Entries {
		pollers = append(pollers, poller.With("urls", logstash.Value{Kind: logstash.Hash, Entries: []logstash.Entry{url}}))
	}
	if pollers == nil {
		return []*logstash.Plugin{poller}
	}
	return pollers
}

func rewritePoller(d *logstash.Draft) {
	d.NoState = true
	d.Default("whole_reply", "true")
	if urls := d.Take("urls"); urls != nil && len(urls.Value.Entries) == 1 {
		importRequest(d, urls.Value.Entries[0])
	}
	importSchedule(d)
	webapi.Import(d)
	d.Note("a request that fails is tried again, and gives no event")
}

// importRequest takes one entry of urls: a URL, or a hash of a request's parts.
func importRequest(d *logstash.Draft, request logstash.Entry) {
	parts := request.Value.Entries
	if request.Value.Kind != logstash.Hash {
		parts = []logstash.Entry{{At: request.At, Name: "url", Value: request.Value}}
	}
	if i := slices.IndexFunc(parts, func(part logstash.Entry) bool { return part.Name == "auth" }); i >= 0 {
		parts = slices.Concat(parts[:i], parts[i].Value.Entries, parts[i+1:])
	}
	for _, part := range parts {
		d.Take(part.Name)
		d.Options = append(d.Options, logstash.Option{Entry: part, Written: part.Name})
	}
	d.Default("method", "get")

	target := "[@metadata]"
	if o := d.Take("metadata_target"); o != nil {
		target = "[" + o.Value.Text + "]"
	}
	field := target + "[name]"
	if d.UsesECS() {
		field = target + "[input][http_poller][request][name]"
	}
	d.Default("add_field", "")
	d.Find("add_field").Value = logstash.Value{Kind: logstash.Hash, Entries: []logstash.Entry{{Name: field, Value: logstash.Value{Text: request.Name}}}}
	d.Note("of the request and the reply, an event gets only the name, in " + field)
}

func importSchedule(d *logstash.Draft) {
	o := d.Find("schedule")
	if o == nil {
		return
	}
	kinds := o.Value.AsHash().Entries
	if len(kinds) != 1 || kinds[0].Name != "every" && kinds[0].Name != "cron" {
		d.Refuse(d.Take("schedule"), "is supported only with one of every and cron")
		return
	}
	o.Value = kinds[0].Value
	if kinds[0].Name == "every" {
		o.Value.Text = regexp.MustCompile(`\d+[dw]`).ReplaceAllStringFunc(o.Value.Text, inHours)
	}
}

// inHours rewrites days or weeks, such as 2d, which Go's durations lack.
func inHours(period string) string {
	count, _ := strconv.Atoi(period[:len(period)-1]) // the pattern has let only digits through
	if strings.HasSuffix(period, "w") {
		count *= 7
	}
	return strconv.Itoa(count*24) + "h"
}
