package api

import (
	"errors"
	"fmt"
	"strings"

	"github.com/antchfx/xmlquery"
	"github.com/antchfx/xpath"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/xmldoc"
	"github.com/numastash/numastash/pkg/kit/webapi"
	"github.com/numastash/numastash/pkg/retry"
)

var recordShape = xmldoc.Shape{AttributePrefix: "@", TextName: "#text", ReadsNil: true}

func (s *service) readXML(text []byte) (found content, err error) {
	document, err := xmldoc.Parse(text, s.setup.Limits)
	if err != nil {
		return found, malformed{fmt.Errorf("the reply is not XML: %w", err)}
	}
	xmldoc.DropPrefixes(document)
	if fault := webapi.FaultIn(document); fault != nil && fault.IsOfServer() {
		return found, fault
	} else if fault != nil {
		return found, retry.Misconfigured(fault)
	}
	navigator := xmldoc.NewNavigator(document, s.XpathTimeout)
	found, err = s.selectXML(navigator)
	if navigator.TimedOut() {
		return content{}, malformed{s.tooLarge(fmt.Errorf("the XPaths took longer than %s, the limit of %s", s.XpathTimeout, s.setup.Name("XPATH_TIMEOUT")))}
	}
	return found, err
}

func (s *service) selectXML(document *xmldoc.Navigator) (found content, err error) {
	arena := event.NewArena(s.setup.Limits)
	for _, selected := range document.Select(s.Records.XML) {
		found.add(arena, recordShape.Value(arena, selected))
	}
	if len(found.records) == 0 && xmlquery.FindOne(document.Current(), "/html") != nil {
		return found, errWebPage
	}
	if err := s.checkXML(document, len(found.records) > 0); err != nil {
		return found, err
	}
	if s.Next.XML != nil {
		found.next, err = textAt(document, s.Next.XML)
	}
	return found, err
}

func textAt(document *xmldoc.Navigator, expression *xpath.Expr) (string, error) {
	switch result := expression.Evaluate(document.Copy()).(type) {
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
