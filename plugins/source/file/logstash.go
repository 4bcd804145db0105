package file

import (
	"strings"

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
	d.Note("on a cluster, mount the files")
	d.Ignore("new files are found at every look", "discover_interval")
	d.Ignore("files are read one after another", "max_open_files", "close_older", "file_chunk_size", "file_chunk_count")
	d.Ignore("the checkpoint looks after itself", "sincedb_clean_after", "sincedb_write_interval")
	d.Unsupported("narrow the globs of path", "exclude", "ignore_older")
	if o := d.Find("interval"); o != nil {
		o.Value.Text = strings.NewReplacer(" ", "", "seconds", "s", "second", "s", "sec", "s").Replace(o.Value.Text)
	}
	start := d.Choose("start_position", "end", "beginning")
	exits := d.TakeBool("exit_after_read")
	if d.Choose("mode", "tail", "read") == "read" {
		d.Note("no file is deleted or logged once it is read")
		d.Take("file_completed_action")
		d.Take("file_completed_log_path")
	} else if start == "end" {
		d.Note("at the first start, files are read from their beginning; Logstash would skip what they hold by then")
	}
	if exits {
		d.Default("mode", "batch")
	}
	d.Default("mode", "streaming")
	d.KeepSincedb()
}
