// Package s3 is the source that reads a bucket of S3, or of NHN Cloud's Object Storage.
package s3

import (
	_ "embed"
	"errors"

	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/bucketsource"
)

var (
	//go:embed doc.md
	doc string
	//go:embed nhn.md
	nhnDoc string
)

// Node is the definition of the source s3.
var Node = node.DefineSource(node.Info{
	Name:     "s3",
	Summary:  "Reads the objects in a bucket, oldest first, each once.",
	Doc:      doc,
	Logstash: fromLogstash,
	Codec:    "line",
}, build)

// ObjectStorage is the definition of the source object-storage.
var ObjectStorage = node.DefineSource(node.Info{
	Name:    "object-storage",
	Summary: "Reads the objects in a bucket of NHN Cloud's Object Storage.",
	Doc:     nhnDoc,
	Codec:   "line",
}, func(s bucketsource.Settings, setup *node.Setup) (node.Source, error) {
	regionErr := s.UseNHN()
	built, err := build(s, setup)
	return built, errors.Join(regionErr, err)
})

func build(s bucketsource.Settings, setup *node.Setup) (node.Source, error) {
	return bucketsource.New(s, setup, bucketsource.Layout{})
}
