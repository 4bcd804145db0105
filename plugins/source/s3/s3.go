// Package s3 is the source that reads a bucket of S3, or of NHN Cloud's Object Storage.
package s3

import (
	"errors"

	"github.com/numastash/numastash/pkg/client/objectstore"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/bucketsource"
)

// Node is the definition of the source s3.
var Node = node.DefineSource(node.Info{
	Name:     "s3",
	Summary:  "Reads the objects in a bucket, oldest first, each once.",
	Logstash: []logstash.Import{{Renamed: map[string]string{"include_object_properties": "include_metadata"}, Codec: "line", Rewrite: fromLogstash}},
	Codec:    "line",
}, build)

// ObjectStorage is the definition of the source object-storage.
var ObjectStorage = node.DefineSource(node.Info{
	Name:    "object-storage",
	Summary: "Reads the objects in a bucket of NHN Cloud's Object Storage.",
	Codec:   "line",
}, func(s settings, setup *node.Setup) (node.Source, error) {
	regionErr := s.UseNHN()
	built, err := build(s, setup)
	return built, errors.Join(regionErr, err)
})

type settings struct {
	bucketsource.Settings
	CloudfrontHeader bool `desc:"Whether lines that start with #Version: or #Fields: are no events, and give the later ones the fields cloudfront_version and cloudfront_fields. Under ECS these are below [@metadata][s3][cloudfront]."`
	node.ECS
}

func build(s settings, setup *node.Setup) (node.Source, error) {
	usesECS := s.UsesECS(setup)
	setup.Traits.KeepsOriginal = usesECS
	var layout bucketsource.Layout
	if s.CloudfrontHeader {
		layout.NewHeader = func() bucketsource.Header { return newCloudFrontHeader(usesECS) }
	}
	return bucketsource.New(s.Settings, setup, layout)
}

func fromLogstash(d *logstash.Draft) {
	objectstore.FromLogstash(d)
	if d.Text("codec") == "line" {
		d.Default("cloudfront_header", "true")
	}
	d.Ignore("objects are streamed", "temporary_directory")
	if d.Choose("watch_for_new_files", "true", "false") == "false" {
		d.Default("mode", "batch")
	}
	d.KeepSincedb()
}
