package s3

import (
	"github.com/numastash/numastash/pkg/client/objectstore"
	"github.com/numastash/numastash/pkg/lang/logstash"
)

var fromLogstash = []logstash.Import{{Codec: "line", Destination: "prefix", Rewrite: rewrite}}

func rewrite(d *logstash.Draft) {
	objectstore.FromLogstash(d)
	d.Note("prefix is a folder, and objects are named part-<uuid>-<n>")
	d.Ignore("the journal under STATE_URL does this", "temporary_directory", "restore", "upload_queue_size", "upload_workers_count")
	d.Ignore("validate --connect tries the bucket", "validate_credentials_on_root_bucket")
	switch d.Text("rotation_strategy") {
	case "size":
		d.Ignore("objects end by size alone", "time_file")
	case "time":
		d.Ignore("objects end by time alone", "size_file")
		fallthrough
	default:
		d.Default("time_file", "15")
	}
	d.Default("inactivity", "0")
	d.KeepState()
}

var objectStorageFromLogstash = []logstash.Import{{Destination: "prefix"}}
