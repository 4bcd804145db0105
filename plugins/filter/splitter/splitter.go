// Package splitter is the filter that cuts a payload of bytes, JSON or XML into several.
package splitter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/xmldoc"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:         "splitter",
	Summary:      "Cuts a payload of bytes, JSON or XML into several.",
	Parses:       true,
	WholePayload: true,
}, build)

type settings struct {
	Format   string       `default:"binary" oneof:"binary,json,xml" desc:"What the payload is."`
	By       string       `oneof:"lines,sequence,bytes" desc:"binary: which of the next three options ends a piece. The default is the one that is set, or else lines."`
	Lines    int          `default:"1" min:"1" desc:"binary: the most lines in a piece."`
	Sequence config.Bytes `default:"," desc:"binary: the bytes between pieces. \\n, \\r, \\t, \\\\ and \\xNN are escapes."`
	Bytes    int          `min:"1" desc:"binary: the most bytes in a piece."`
	Jsonpath jsonPath     `default:"$" desc:"json: the array whose elements are the pieces."`
	Depth    int          `default:"1" min:"1" desc:"xml: how far below the root element the pieces lie. 1 gives its children."`
}

// The option of each way to split.
var ways = [...]struct{ option, format string }{
	{"LINES", "binary"}, {"SEQUENCE", "binary"}, {"BYTES", "binary"}, {"JSONPATH", "json"}, {"DEPTH", "xml"},
}

type filter struct {
	settings
	maxBytes int
}

func build(s settings, setup *node.Setup) (node.Filter, error) {
	var err error
	if s.By != "" && s.Format != "binary" {
		err = config.Wrongf("BY", "needs the format binary")
	}
	for _, way := range ways {
		switch by := strings.ToLower(way.option); {
		case !setup.Given(way.option):
		case way.format != s.Format:
			err = errors.Join(err, config.Wrongf(way.option, "needs %s to be %s", setup.Name("FORMAT"), way.format))
		case cmp.Or(s.By, by) != by:
			err = errors.Join(err, config.Wrongf(way.option, "is not used when splitting by %s", s.By))
		default:
			s.By = by
		}
	}
	if s.By == "bytes" && !setup.Given("BYTES") {
		err = errors.Join(err, config.Wrongf("BYTES", "is required for splitting by bytes, and %w", config.ErrUnset))
	}
	return &filter{settings: s, maxBytes: setup.MaxRecordBytes}, err
}

func (f *filter) Apply(_ context.Context, e *event.Event) error {
	if e.Unparsed() {
		return node.ErrUnparsed
	}
	switch f.Format {
	case "json":
		return f.splitJSON(e)
	case "xml":
		return f.splitXML(e)
	default:
		return f.splitBinary(e)
	}
}

// checkSize stops pieces that repeat parts of their payload from outgrowing memory.
func (f *filter) checkSize(total int) error {
	if total > f.maxBytes {
		return fmt.Errorf("the pieces together are over the limit of %d bytes (NUMASTASH_MAX_RECORD_BYTES)", f.maxBytes)
	}
	return nil
}

func emitBytes(e *event.Event, piece []byte) error {
	out, err := e.Derive(e.NewObject())
	if err != nil {
		return err
	}
	return out.SetBytes(piece)
}

func (f *filter) splitXML(e *event.Event) error {
	text, err := xmldoc.Payload(e)
	if err != nil {
		return err
	}
	total := 0
	err = xmldoc.Split(text, f.Depth, e.Limits(), func(element []byte) error {
		total += len(element)
		if err := f.checkSize(total); err != nil {
			return err
		}
		return emitBytes(e, element)
	})
	if err == nil && total == 0 {
		return fmt.Errorf("the document has no element at depth %d", f.Depth)
	}
	return err
}
