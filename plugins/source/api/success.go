package api

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/antchfx/xmlquery"
	"github.com/antchfx/xpath"
	"github.com/theory/jsonpath"
	"github.com/theory/jsonpath/spec"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/xmldoc"
	"github.com/numastash/numastash/pkg/kit/webapi"
	"github.com/numastash/numastash/pkg/lang/jsonselect"
)

// unsuccessful is a reply that is well formed, but may stand for a failure. It is asked for again.
type unsuccessful struct{ error }

func (s *service) lacksSuccess() error {
	return unsuccessful{fmt.Errorf("%s does not hold for the reply", s.setup.Name("SUCCESS"))}
}

func (s *service) lacksRecords() error {
	return unsuccessful{fmt.Errorf("the reply has no list at %s (if the service leaves out an empty one, set %s)", s.setup.Name("RECORDS"), s.setup.Name("SUCCESS"))}
}

// checkJSON tells a page from a failure that came with a status of success.
func (s *service) checkJSON(document *jsonselect.Document, hasRecords bool) error {
	if s.Success.JSON != nil {
		if !s.Success.HoldsInJSON(document) {
			return s.lacksSuccess()
		}
		return nil
	}
	root, list := document.Root, listOf(s.Records.JSON.Query())
	isCollection := func(v *event.Value) bool { return v.Kind() >= event.Array }
	isWhole := len(list.Segments()) == 0 // so a failure's own fields would be taken for records
	switch {
	case (isWhole || !hasRecords) && webapi.ReportsFailure(root):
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

// checkXML takes a reply without records for a page only if their parent is there, and bare.
func (s *service) checkXML(document *xmldoc.Navigator, hasRecords bool) error {
	if s.Success.XML != nil {
		if !s.Success.HoldsInXML(document) {
			return s.lacksSuccess()
		}
		return nil
	}
	if hasRecords {
		return nil
	}
	if s.recordsParent != nil {
		if parents := document.Select(s.recordsParent); len(parents) > 0 && isBare(parents[0]) {
			return nil
		}
	}
	return s.lacksRecords()
}

func isBare(n *xmlquery.Node) bool {
	return len(n.Attr) == 0 && n.SelectElement("*") == nil && strings.TrimSpace(n.InnerText()) == ""
}

// parentOf returns an XPath without its last step, if that names a child.
func parentOf(path *xpath.Expr) *xpath.Expr {
	if path == nil {
		return nil
	}
	match := regexp.MustCompile(`^([^|]*[^/|])/[\pL\pN_.*-]+$`).FindStringSubmatch(path.String())
	if match == nil {
		return nil
	}
	parent, _ := xpath.Compile(match[1]) // without one, an empty list needs SUCCESS
	return parent
}
