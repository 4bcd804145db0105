package splitter

import (
	"fmt"
	"strings"

	"github.com/theory/jsonpath"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/xmldoc"
	"github.com/numastash/numastash/pkg/lang/jsonselect"
)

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
