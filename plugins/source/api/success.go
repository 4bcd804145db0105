package api

import (
	"fmt"
	"slices"
	"strings"

	"github.com/antchfx/xmlquery"
	"github.com/antchfx/xpath"
	"github.com/theory/jsonpath"
	"github.com/theory/jsonpath/spec"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/jsonselect"
)

// unsuccessful is a reply that is well formed, but may stand for a failure. It is asked for again.
type unsuccessful struct{ error }

func (s *service) lacksSuccess() error {
	return unsuccessful{fmt.Errorf("%s does not hold for the reply", s.setup.Name("SUCCESS"))}
}

func (s *service) lacksRecords() error {
	return unsuccessful{fmt.Errorf("the reply has no list at %s (if the service leaves out an empty one, set %s)", s.setup.Name("RECORDS"), s.setup.Name("SUCCESS"))}
}

// judgeJSON tells a page from a failure that came with a status of success.
func (s *service) judgeJSON(document *jsonselect.Document, hasRecords bool) error {
	if s.Success.json != nil {
		if !slices.ContainsFunc(document.Select(s.Success.json), isTruthy) {
			return s.lacksSuccess()
		}
		return nil
	}
	root, list := document.Root, listOf(s.Records.json.Query())
	isWhole := len(list.Segments()) == 0 // so a failure's own fields would be taken for records
	switch {
	case (isWhole || !hasRecords) && complains(root):
		return unsuccessful{fmt.Errorf("the reply reports a failure (if it is none, set %s)", s.setup.Name("SUCCESS"))}
	case hasRecords:
		return nil
	case isWhole && root.Kind() != event.Array, !slices.ContainsFunc(document.Select(jsonpath.New(list)), isCollection):
		return s.lacksRecords()
	}
	return nil
}

// listOf cuts a path before the step that picks among elements: $.items[*].node gives $.items.
func listOf(query *spec.PathQuery) *spec.PathQuery {
	steps := query.Segments()
	for i, step := range steps {
		switch step.Selectors()[0].(type) {
		case spec.Name, spec.Index:
		default:
			return spec.Query(true, steps[:i]...)
		}
	}
	return query
}

func isTruthy(v *event.Value) bool {
	return v.IsTrue() || v.Kind() > event.Bool
}

func isCollection(v *event.Value) bool {
	return v.Kind() >= event.Array
}

// complains knows the usual ways to report a failure.
func complains(root *event.Value) bool {
	for _, v := range []*event.Value{root.Field("error"), root.Field("errors")} {
		if v.IsTrue() && v.Kind() == event.Bool || v.Kind() == event.String && v.Text() != "" || !v.IsScalar() && v.Len() > 0 {
			return true
		}
	}
	for _, v := range []*event.Value{root.Field("success"), root.Field("ok"), root.Field("header").Field("isSuccessful")} {
		if v.Kind() == event.Bool && !v.IsTrue() {
			return true
		}
	}
	return slices.Contains([]string{"error", "fail"}, strings.ToLower(root.Field("status").Text()))
}

// judgeXML takes a reply without records for a page only if their parent is there, and bare.
func (s *service) judgeXML(document *xmlquery.Node, hasRecords bool) error {
	if s.Success.xml != nil {
		if !holdsIn(document, s.Success.xml) {
			return s.lacksSuccess()
		}
		return nil
	}
	if hasRecords || s.Records.xmlParent != nil && isBare(xmlquery.QuerySelector(document, s.Records.xmlParent)) {
		return nil
	}
	return s.lacksRecords()
}

func isBare(n *xmlquery.Node) bool {
	return n != nil && len(n.Attr) == 0 && n.SelectElement("*") == nil && strings.TrimSpace(n.InnerText()) == ""
}

func holdsIn(document *xmlquery.Node, expression *xpath.Expr) bool {
	result := expression.Evaluate(xmlquery.CreateXPathNavigator(document))
	if nodes, ok := result.(*xpath.NodeIterator); ok {
		return nodes.MoveNext() && strings.TrimSpace(nodes.Current().Value()) != "false"
	}
	return result == true
}
