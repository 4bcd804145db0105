package s3

import (
	"github.com/numastash/numastash/pkg/client/objectstore"
	"github.com/numastash/numastash/pkg/lang/logstash"
)

var fromLogstash = []logstash.Import{{Renamed: map[string]string{"include_object_properties": "include_metadata"}, Codec: "line", Rewrite: rewrite}}

func rewrite(d *logstash.Draft) {
	objectstore.FromLogstash(d)
	d.Ignore("objects are streamed", "temporary_directory")
	if d.Choose("watch_for_new_files", "true", "false") == "false" {
		d.Default("mode", "batch")
	}
	d.KeepSincedb()
}
