package api

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/antchfx/xmlquery"
	"github.com/antchfx/xpath"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/retry"
)

// encoding/xml knows only the five standard entities, so it loads nothing and expands nothing.
var xmlOptions = xmlquery.ParserOptions{Decoder: &xmlquery.DecoderOptions{
	Strict:        true,
	CharsetReader: func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil },
}}

func (s *service) readXML(text []byte) (found content, err error) {
	document, err := xmlquery.ParseWithOptions(bytes.NewReader(text), xmlOptions)
	if err != nil {
		return found, malformed{fmt.Errorf("the reply is not XML: %w", err)}
	}
	if !dropPrefixes(document, s.setup.Limits.Depth) {
		return found, malformed{s.setup.Limits.TooDeep()}
	}
	if fault := xmlquery.FindOne(document, "/Envelope/Body/Fault"); fault != nil {
		return found, soapFault(fault)
	}
	arena := event.NewArena(s.setup.Limits)
	for _, selected := range xmlquery.QuerySelectorAll(document, s.Records.xml) {
		found.add(arena, valueOf(arena, selected))
	}
	if len(found.records) == 0 && xmlquery.FindOne(document, "/html") != nil {
		return found, errWebPage
	}
	if err := s.judgeXML(document, len(found.records) > 0); err != nil {
		return found, err
	}
	if s.Next.xml != nil {
		found.next, err = textAt(document, s.Next.xml)
	}
	return found, err
}

func textAt(document *xmlquery.Node, expression *xpath.Expr) (string, error) {
	switch result := expression.Evaluate(xmlquery.CreateXPathNavigator(document)).(type) {
	case string:
		return strings.TrimSpace(result), nil
	case *xpath.NodeIterator:
		if !result.MoveNext() {
			return "", nil
		}
		return strings.TrimSpace(result.Current().Value()), nil
	default:
		return "", retry.Permanent(errors.New("NEXT gives neither a node nor a text"))
	}
}

// dropPrefixes leaves local names, since a server may choose other prefixes in each reply.
// It reports whether the elements nest no deeper than depth.
func dropPrefixes(n *xmlquery.Node, depth int) bool {
	n.Prefix = ""
	n.Attr = slices.DeleteFunc(n.Attr, func(a xmlquery.Attr) bool { return a.Name.Space == "xmlns" || a.Name.Local == "xmlns" })
	for i := range n.Attr {
		n.Attr[i].Name.Space = ""
	}
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		if child.Type == xmlquery.ElementNode && (depth == 0 || !dropPrefixes(child, depth-1)) {
			return false
		}
	}
	return true
}

// soapFault reads those of SOAP 1.1 and 1.2.
func soapFault(fault *xmlquery.Node) error {
	text := func(path string) string {
		if n := xmlquery.FindOne(fault, path); n != nil {
			return strings.TrimSpace(n.InnerText())
		}
		return ""
	}
	code := text("faultcode|Code/Value")
	err := fmt.Errorf("SOAP Fault %.100s: %.300q", code, text("faultstring|Reason/Text"))
	if strings.Contains(code, "Server") || strings.Contains(code, "Receiver") {
		return err
	}
	return retry.Misconfigured(err)
}

const schemaInstance = "http://www.w3.org/2001/XMLSchema-instance"

func valueOf(arena *event.Arena, n *xmlquery.Node) *event.Value {
	if n.Type != xmlquery.ElementNode {
		return arena.NewString(n.InnerText())
	}
	var names []string
	fields := map[string][]*event.Value{}
	add := func(name string, value *event.Value) {
		if fields[name] == nil {
			names = append(names, name)
		}
		fields[name] = append(fields[name], value)
	}
	for _, a := range n.Attr {
		if a.NamespaceURI != schemaInstance {
			add("@"+a.Name.Local, arena.NewString(a.Value))
		} else if a.Name.Local == "nil" && (a.Value == "true" || a.Value == "1") {
			return arena.NewNull()
		}
	}
	var text strings.Builder
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		switch child.Type {
		case xmlquery.ElementNode:
			add(child.Data, valueOf(arena, child))
		case xmlquery.TextNode, xmlquery.CharDataNode:
			text.WriteString(child.Data)
		}
	}
	if names == nil {
		return arena.NewString(text.String())
	}
	if trimmed := strings.TrimSpace(text.String()); trimmed != "" {
		add("#text", arena.NewString(trimmed))
	}
	object := arena.NewObject()
	for _, name := range names {
		if values := fields[name]; len(values) == 1 {
			object.Put(name, values[0])
		} else {
			object.Put(name, arena.NewArray(values...))
		}
	}
	return object
}
