// Package splitter is the filter that cuts a payload of bytes, JSON or XML into several.
package splitter

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/theory/jsonpath"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/xmldoc"
	"github.com/numastash/numastash/pkg/lang/jsonselect"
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
	By       string       `oneof:"lines,sequence,bytes" desc:"For the format binary, whether LINES, SEQUENCE or BYTES ends a piece. The default is the one that is set, or else lines."`
	Lines    int          `default:"1" min:"1" desc:"For the format binary, the most lines in a piece."`
	Sequence config.Bytes `default:"," desc:"For the format binary, the bytes between pieces. \\n, \\r, \\t, \\\\ and \\xNN are escapes."`
	Bytes    int          `min:"1" desc:"For the format binary, the most bytes in a piece."`
	Jsonpath jsonPath     `default:"$" desc:"For the format json, the array whose elements are the pieces."`
	Depth    int          `default:"1" min:"1" desc:"For the format xml, how far below the root element the pieces lie. 1 gives its children."`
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

var errIsObject = errors.New("the payload is a JSON object: give its source the codec raw, or cut one of its fields with the filter split")

func (f *filter) splitBinary(e *event.Event) error {
	count := 0
	for piece := range f.pieces(e.Bytes()) {
		if len(piece) == 0 {
			continue
		}
		count++
		if e.IsObject() && len(trimmed(piece)) < len(trimmed(e.Bytes())) {
			return errIsObject
		}
		if err := emitBytes(e, slices.Clip(piece)); err != nil {
			return err
		}
	}
	if count == 0 {
		e.Drop()
	}
	return nil
}

func trimmed(text []byte) []byte {
	return bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\uFEFF")))
}

func (f *filter) pieces(payload []byte) iter.Seq[[]byte] {
	switch f.By {
	case "sequence":
		return bytes.SplitSeq(payload, []byte(f.Sequence.Text))
	case "bytes":
		return slices.Chunk(payload, f.Bytes)
	default:
		return groupLines(bytes.TrimPrefix(payload, []byte("\uFEFF")), f.Lines)
	}
}

// groupLines yields runs of lines, without the last one's end. Empty lines do not count.
func groupLines(text []byte, most int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		start, count := 0, 0
		for end := range len(text) + 1 {
			if end == len(text) || isBreak(text[end]) && end > start && !isBreak(text[end-1]) {
				count++
			}
			if count == most || end == len(text) {
				if !yield(bytes.Trim(text[start:end], "\r\n")) {
					return
				}
				start, count = end, 0
			}
		}
	}
}

func isBreak(c byte) bool {
	return c == '\n' || c == '\r'
}

type jsonPath struct {
	path       *jsonpath.Path
	written    string
	isSingular bool
}

func (p *jsonPath) UnmarshalText(text []byte) (err error) {
	p.written = strings.TrimSpace(string(text))
	if p.path, err = jsonpath.Parse(p.written); err != nil {
		return fmt.Errorf("%q is not a JSONPath such as $.items: %w", p.written, err)
	}
	p.isSingular = p.path.Query().Singular() != nil
	return nil
}

func (jsonPath) Syntax() string { return "JSONPath" }

func (f *filter) splitJSON(e *event.Event) error {
	root, err := payloadOf(e)
	if err != nil {
		return err
	}
	document := jsonselect.Document{Root: root}
	switch found := document.Select(f.Jsonpath.path); {
	case len(found) == 0:
		return fmt.Errorf("the payload has nothing at %s", f.Jsonpath.written)
	case !f.Jsonpath.isSingular:
		return f.emitMatches(e, found)
	case found[0].Kind() != event.Array:
		return fmt.Errorf("%s is %s, not an array", f.Jsonpath.written, found[0].Kind())
	default:
		return emitElements(e, found[0])
	}
}

func payloadOf(e *event.Event) (*event.Value, error) {
	if e.IsObject() {
		return e.Root(), nil
	}
	text, err := xmldoc.Decode(e.Bytes(), "utf-8") // for a byte order mark
	if err != nil {
		return nil, err
	}
	return e.ParseBytes(text)
}

func emitElements(e *event.Event, array *event.Value) error {
	if array.Len() == 0 {
		e.Drop()
	}
	for _, element := range array.Elements() {
		// A copy, since the event goes on as it came if a later step fails as a whole.
		if _, err := e.Derive(e.Clone(element)); err != nil {
			return err
		}
	}
	return nil
}

// emitMatches takes values that may lie inside one another.
func (f *filter) emitMatches(e *event.Event, matches []*event.Value) error {
	total := 0
	for _, match := range matches {
		total += len(match.Text())
		if err := f.checkSize(total); err != nil {
			return err
		}
	}
	return emitElements(e, e.NewArray(matches...))
}
