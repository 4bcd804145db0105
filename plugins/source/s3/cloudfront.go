package s3

import (
	"bytes"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/plugins/internal/bucketsource"
)

// cloudFrontLine is a line at the start of CloudFront's logs, such as "#Version: 1.0".
type cloudFrontLine struct {
	prefix []byte
	field  event.Ref
	value  string
}

type cloudFrontHeader [2]cloudFrontLine

func newCloudFrontHeader(usesECS bool) bucketsource.Header {
	line := func(prefix, name string) cloudFrontLine {
		field := event.Path("cloudfront_" + name)
		if usesECS {
			field = event.Path("@metadata", "s3", "cloudfront", name)
		}
		return cloudFrontLine{prefix: []byte(prefix), field: field}
	}
	return &cloudFrontHeader{line("#Version: ", "version"), line("#Fields: ", "fields")}
}

func (h *cloudFrontHeader) Take(record codec.Record) bool {
	for i := range h {
		if value, found := bytes.CutPrefix(record.Data, h[i].prefix); found && record.Form == codec.Text {
			h[i].value = string(bytes.TrimSpace(value))
			return true
		}
	}
	return false
}

func (h *cloudFrontHeader) Enrich(e *event.Event) {
	for i := range h {
		if h[i].value != "" {
			_ = e.Set(h[i].field, e.NewString(h[i].value)) // nothing stands above it but the source's own metadata
		}
	}
}
