package api

import (
	"errors"
	"fmt"
	"strings"

	"github.com/antchfx/xmlquery"
	"github.com/antchfx/xpath"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/retry"
	"github.com/numastash/numastash/pkg/xmldoc"
)

var recordShape = xmldoc.Shape{AttributePrefix: "@", TextName: "#text", ReadsNil: true}

func (s *service) readXML(text []byte) (found content, err error) {
	document, err := xmldoc.Parse(text, s.setup.Limits)
	if err != nil {
		return found, malformed{fmt.Errorf("the reply is not XML: %w", err)}
	}
	xmldoc.DropPrefixes(document)
	if fault := xmlquery.FindOne(document, "/Envelope/Body/Fault"); fault != nil {
		return found, soapFault(fault)
	}
	arena := event.NewArena(s.setup.Limits)
	for _, selected := range xmlquery.QuerySelectorAll(document, s.Records.xml) {
		found.add(arena, recordShape.Value(arena, selected))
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
