// Package codecs lists the built-in codecs.
package codecs

import (
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/codec/cef"
	"github.com/numastash/numastash/plugins/codec/cri"
	"github.com/numastash/numastash/plugins/codec/csv"
	"github.com/numastash/numastash/plugins/codec/debug"
	"github.com/numastash/numastash/plugins/codec/dots"
	"github.com/numastash/numastash/plugins/codec/json"
	"github.com/numastash/numastash/plugins/codec/line"
	"github.com/numastash/numastash/plugins/codec/multiline"
	"github.com/numastash/numastash/plugins/codec/parquet"
	"github.com/numastash/numastash/plugins/codec/plain"
	"github.com/numastash/numastash/plugins/codec/raw"
	"github.com/numastash/numastash/plugins/codec/whole"
	"github.com/numastash/numastash/plugins/codec/xlsx"
)

// Catalog returns the built-in codecs.
func Catalog() node.Catalog {
	return node.Catalog{
		cef.Decoder,
		cri.Decoder,
		csv.Decoder, csv.Encoder,
		debug.Encoder,
		dots.Encoder,
		json.Decoder, json.Encoder,
		line.Decoder, line.Encoder,
		multiline.Decoder,
		parquet.Decoder, parquet.Encoder,
		plain.Decoder, plain.Encoder,
		raw.Decoder, raw.Encoder,
		whole.Encoder,
		xlsx.Decoder,
	}
}
