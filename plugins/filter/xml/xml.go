// Package xml is the filter that parses a field's text as XML.
package xml

import (
	"context"
	"errors"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/antchfx/xmlquery"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/xmldoc"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/edit"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:       "xml",
	Summary:    "Parses a field's text as XML.",
	Parses:     true,
	FailureTag: "_xmlparsefailure",
}, build)

type settings struct {
	Source           event.Ref                     `default:"message" desc:"The field that holds the text."`
	Target           event.Ref                     `desc:"Where the document goes. Without it, what the root element holds goes into the event."`
	Xpath            config.Map[string, event.Ref] `desc:"XPath expressions, each with the field that its results are added to."`
	RemoveSource     bool                          `desc:"Removes the text once it is parsed. Unlike REMOVE_FIELD, it spares a parsed field of the same name."`
	StoreXML         bool                          `desc:"Whether the whole document is stored. By default it is, unless there is an XPATH and no TARGET."`
	ForceArray       bool                          `default:"true" desc:"Puts a single child element, or XPath result, in an array too, so that a field's type does not depend on the count."`
	ForceContent     bool                          `desc:"Makes an object of an element that has only text too."`
	SuppressEmpty    bool                          `default:"true" desc:"Leaves out empty elements, which are otherwise {}."`
	Namespaces       config.Map[string, string]    `desc:"The URI of each prefix in XPATH. Without it, prefixes match as the document writes them."`
	RemoveNamespaces bool                          `desc:"Drops all prefixes and namespace declarations, from XPATH too."`
	Timeout          time.Duration                 `default:"2s" unit:"s" desc:"How long one XPath may take on one event."`
	ParseOptions     string                        `oneof:"strict" desc:"It is accepted as in Logstash and changes nothing, because malformed XML is always a failure."`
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
	var errs config.Checks
	errs.WrongIf(s.RemoveNamespaces && len(s.Namespaces) > 0, "NAMESPACES", "is not used with %s", setup.Name("REMOVE_NAMESPACES"))
	errs.WrongIf(s.RemoveSource && !s.StoreXML && len(s.Xpath) == 0,
		"REMOVE_SOURCE", "would leave nothing of the document without %s or %s", setup.Name("STORE_XML"), setup.Name("XPATH"))
	errs.WrongIf(s.Timeout <= 0, "TIMEOUT", "must be more than 0")
	for _, entry := range s.Xpath {
		q, err := s.compile(entry.Key, entry.Value)
		f.queries, errs = append(f.queries, q), append(errs, config.Wrong("XPATH", err))
	}
	return f, errors.Join(errs...)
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
	text, err := decode(e, source.Text())
	if err != nil {
		return fmt.Errorf("%s: %w", f.Source, err)
	}
	document, results, err := f.read(e, text)
	if err != nil {
		return fmt.Errorf("%s: %w", f.Source, err)
	}
	if !utf8.ValidString(source.Text()) { // or the event would leave with a _charsetfailure
		source = e.NewString(event.View(text))
		if err := e.Set(f.Source, source); err != nil {
			return err
		}
	}
	if !f.RemoveSource {
		return f.store(e, document, results)
	}
	e.Remove(f.Source) // first, since the text may supply a field of the same name
	if err := f.store(e, document, results); err != nil {
		return errors.Join(err, e.Set(f.Source, source))
	}
	return nil
}

func decode(e *event.Event, text string) ([]byte, error) {
	charset := ""
	if e.IsObject() && utf8.ValidString(text) { // a JSON string has been decoded, whatever its declaration still says
		charset = "utf-8"
	}
	return xmldoc.Decode([]byte(text), charset)
}

// read returns the document if it is to be stored, and each XPath's results.
func (f *filter) read(e *event.Event, text []byte) (document *event.Value, results []*event.Value, err error) {
	if f.StoreXML && len(f.queries) == 0 {
		document, err = f.shape.Read(e.Arena, text, f.RemoveNamespaces)
		return document, nil, err
	}
	err = xmldoc.Visit(text, e.Limits(), func(tree *xmlquery.Node) (err error) {
		document, results, err = f.readTree(e, tree)
		return err
	})
	return document, results, err
}

func (f *filter) readTree(e *event.Event, tree *xmlquery.Node) (document *event.Value, results []*event.Value, err error) {
	if f.RemoveNamespaces {
		xmldoc.DropPrefixes(tree)
	}
	for _, q := range f.queries {
		found, err := f.evaluate(e, q, tree)
		if err != nil {
			return nil, nil, err
		}
		results = append(results, found)
	}
	if f.StoreXML {
		root := tree.FirstChild
		for root.Type != xmlquery.ElementNode {
			root = root.NextSibling
		}
		document = f.shape.Value(e.Arena, root)
	}
	return document, results, nil
}

func (f *filter) store(e *event.Event, document *event.Value, results []*event.Value) (err error) {
	if document != nil {
		err = f.storeDocument(e, document)
	}
	for i, q := range f.queries {
		err = errors.Join(err, f.addResults(e, q.field, results[i]))
	}
	return err
}

func (f *filter) storeDocument(e *event.Event, value *event.Value) error {
	if !f.Target.IsZero() {
		return e.Set(f.Target, value)
	}
	if value.Kind() != event.Object {
		e.Root().Put(f.shape.TextName, value)
	}
	for name, field := range value.Fields() {
		if name == "tags" { // the event's own may report failures
			field = joined(e, e.Root().Field(name), field)
		}
		e.Root().Put(name, field)
	}
	return nil
}

func (f *filter) addResults(e *event.Event, field event.Ref, results *event.Value) error {
	if results.Len() == 0 {
		return nil
	}
	if results.Len() == 1 && !f.ForceArray {
		results = results.At(0)
	}
	return e.Set(field, joined(e, e.Stored(field), results))
}

// joined adds a value, or its elements, to those that a field has.
func joined(e *event.Event, earlier, more *event.Value) *event.Value {
	if earlier.Kind() <= event.Null {
		return more
	}
	return edit.Concat(e.Arena, earlier, more)
}
