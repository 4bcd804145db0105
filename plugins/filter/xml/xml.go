// Package xml is the filter that parses a field's text as XML.
package xml

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/antchfx/xmlquery"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/xmldoc"
)

//go:embed doc.md
var doc string

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:       "xml",
	Summary:    "Parses a field's text as XML.",
	Doc:        doc,
	FailureTag: "_xmlparsefailure",
}, build)

type settings struct {
	Source           event.Ref                      `default:"message" desc:"The field that holds the text."`
	Target           event.Ref                      `desc:"Where the document goes. Without it, what the root element holds goes into the event."`
	Xpath            config.Hash[string, event.Ref] `desc:"XPath expressions, each with the field that its results are added to."`
	StoreXML         bool                           `desc:"Whether the whole document is stored. By default it is, unless there is an XPATH and no TARGET."`
	ForceArray       bool                           `default:"true" desc:"Puts a single child element, or XPath result, in an array too, so that a field's type does not depend on the count."`
	ForceContent     bool                           `desc:"Makes an object of an element that has only text too."`
	SuppressEmpty    bool                           `default:"true" desc:"Leaves out empty elements, which are otherwise {}."`
	Namespaces       config.Hash[string, string]    `desc:"The URI of each prefix in XPATH. Without it, prefixes match as the document writes them."`
	RemoveNamespaces bool                           `desc:"Drops all prefixes and namespace declarations, from XPATH too."`
	Timeout          time.Duration                  `default:"2s" unit:"s" desc:"How long one XPath may take on one event."`
	ParseOptions     string                         `oneof:"strict" desc:"Logstash's switch for refusing malformed XML, which is always refused."`
}

type filter struct {
	settings
	shape    xmldoc.Shape
	queries  []*query
	maxBytes int
}

func build(s settings, setup *node.Setup) (node.Filter, error) {
	if !setup.Given("STORE_XML") {
		s.StoreXML = len(s.Xpath) == 0 || !s.Target.IsZero()
	}
	f := &filter{settings: s, maxBytes: setup.MaxRecordBytes}
	f.shape = xmldoc.Shape{TextName: "content", ForceArray: s.ForceArray, ForceObject: s.ForceContent, Empty: xmldoc.EmptyObject}
	if s.SuppressEmpty {
		f.shape.Empty = xmldoc.EmptyOmitted
	}
	var err error
	if s.RemoveNamespaces && len(s.Namespaces) > 0 {
		err = config.Wrongf("NAMESPACES", "is not used with %s", setup.Name("REMOVE_NAMESPACES"))
	}
	if s.Timeout <= 0 {
		err = errors.Join(err, config.Wrongf("TIMEOUT", "must be more than 0"))
	}
	for _, entry := range s.Xpath {
		q, wrong := s.compile(entry.Key, entry.Value)
		f.queries, err = append(f.queries, q), errors.Join(err, config.Wrong("XPATH", wrong))
	}
	return f, err
}

func (f *filter) Apply(_ context.Context, e *event.Event) error {
	source := e.Get(f.Source)
	if source.Kind() == event.Array && source.Len() == 1 { // as an earlier XPATH leaves it
		source = source.At(0)
	}
	if source.Kind() <= event.Null {
		return node.ErrSkip
	}
	if source.Kind() != event.String {
		return fmt.Errorf("%s is %s, not a text", f.Source, source.Kind())
	}
	document, err := f.parse(e, source.Text())
	if err != nil {
		return fmt.Errorf("%s: %w", f.Source, err)
	}
	if f.StoreXML {
		if err := f.store(e, document); err != nil {
			return err
		}
	}
	for _, q := range f.queries {
		if err := f.addResults(e, q, document); err != nil {
			return err
		}
	}
	return nil
}

func (f *filter) parse(e *event.Event, text string) (*xmlquery.Node, error) {
	charset, isUTF8 := "", utf8.ValidString(text)
	if isUTF8 && e.IsObject() { // a JSON string has been decoded, whatever its declaration still says
		charset = "utf-8"
	}
	decoded, err := xmldoc.Decode([]byte(text), charset)
	if err != nil {
		return nil, err
	}
	document, err := xmldoc.Parse(decoded, e.Limits())
	if err != nil {
		return nil, err
	}
	if f.RemoveNamespaces {
		xmldoc.DropPrefixes(document)
	}
	if !isUTF8 { // or the event would leave with a _charsetfailure
		err = e.Set(f.Source, e.NewString(event.View(decoded)))
	}
	return document, err
}

func (f *filter) store(e *event.Event, document *xmlquery.Node) error {
	root := document.FirstChild
	for root.Type != xmlquery.ElementNode {
		root = root.NextSibling
	}
	value := f.shape.Value(e.Arena, root)
	if !f.Target.IsZero() {
		return e.Set(f.Target, value)
	}
	if value.Kind() != event.Object {
		e.Root().Put(f.shape.TextName, value)
	}
	for name, field := range value.Fields() {
		if name == "tags" { // the event's own may tell of failures
			field = joined(e, e.Root().Field(name), field)
		}
		e.Root().Put(name, field)
	}
	return nil
}

// joined adds a value, or its elements, to those that a field has.
func joined(e *event.Event, earlier, more *event.Value) *event.Value {
	if earlier.Kind() <= event.Null {
		return more
	}
	all := e.NewArray()
	for _, v := range [...]*event.Value{earlier, more} {
		if v.Kind() != event.Array {
			all.Append(v)
		}
		for _, element := range v.Elements() {
			all.Append(element)
		}
	}
	return all
}
