package file

import "github.com/numastash/numastash/pkg/lang/logstash"

var fromLogstash = []logstash.Import{
	{Codec: "json_lines", Destination: "path", Rewrite: rewrite},
	{Name: "csv", Renamed: map[string]string{"fields": "csv_columns"}, Destination: "path", Rewrite: rewriteCSV},
}

func rewrite(d *logstash.Draft) {
	d.OneReplica = true
	d.Note("on a cluster, mount a volume for the files, or they are lost with their pod")
	d.Ignore("every batch is synced to the disk", "flush_interval", "stale_cleanup_interval")
	d.Choose("write_behavior", "append")
	d.Choose("create_if_deleted", "true")
	d.Choose("gzip", "false")
}

func rewriteCSV(d *logstash.Draft) {
	d.Default("codec", "csv")
	d.Note("each file starts with a header")
	rewrite(d)
}
