package file

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/lang/logstash"
)

var fromLogstash = []logstash.Import{{
	Renamed: map[string]string{"stat_interval": "interval"},
	Codec:   "line",
	Fields: []logstash.Field{
		{Name: "[host]", ECSName: "[host][name]", Value: logstash.PodName},
		{Name: "[path]", ECSName: "[log][file][path]", Value: "%{[@metadata][file][path]}"},
		{Name: "[@metadata][path]", Value: "%{[@metadata][file][path]}"},
		{Name: "[@metadata][host]", Value: logstash.PodName},
	},
	Rewrite: rewrite,
}}

func rewrite(d *logstash.Draft) {
	d.Ignore("new files are found at every look", "discover_interval")
	d.Ignore("files are read one after another", "max_open_files", "close_older", "file_chunk_size", "file_chunk_count")
	d.Ignore("the checkpoint looks after itself", "sincedb_clean_after", "sincedb_write_interval")
	for _, name := range []string{"interval", "ignore_older"} {
		if o := d.Find(name); o != nil {
			o.Value.Text = importDuration(o.Value.Text)
		}
	}
	if o := d.Find("exclude"); o != nil && slices.ContainsFunc(append(o.Value.Items, o.Value), func(v logstash.Value) bool { return strings.Contains(v.Text, "/") }) {
		d.Refuse(o, "has a slash, and so matches no file's name in Logstash: remove that pattern, and add it to FILE_EXCLUDE afterwards if you mean it")
	}
	exits := d.TakeBool("exit_after_read")
	if d.Choose("mode", "tail", "read") == "read" {
		d.Note("no file is deleted or logged once it is read")
		d.Take("file_completed_action")
		d.Take("file_completed_log_path")
		d.Take("start_position")
	} else {
		d.Default("start_position", "end")
	}
	if exits {
		d.Default("mode", "batch")
	}
	d.Default("mode", "streaming")
	d.KeepSincedb()
}

// importDuration rewrites one such as "2 min" or "1.5 days", whose unit Logstash knows by its first letters.
func importDuration(text string) string {
	number := strings.TrimRight(text, "abcdefghijklmnopqrstuvwxyz ")
	count, err := strconv.ParseFloat(number, 64)
	unit := strings.TrimSpace(text[len(number):])
	for _, known := range []struct {
		start  string
		length time.Duration
	}{{"us", time.Microsecond}, {"ms", time.Millisecond}, {"s", time.Second}, {"m", time.Minute}, {"h", time.Hour}, {"d", 24 * time.Hour}, {"w", 7 * 24 * time.Hour}} {
		if err == nil && strings.HasPrefix(unit, known.start) {
			return time.Duration(count * float64(known.length)).String()
		}
	}
	return text
}
