package webapi

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/antchfx/xmlquery"
	"github.com/antchfx/xpath"
	"github.com/theory/jsonpath"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/xmldoc"
	"github.com/numastash/numastash/pkg/lang/jsonselect"
)

// Path is a setting that selects in a reply.
type Path struct {
	JSON *jsonpath.Path
	// XML matches local names. It serves one goroutine at a time.
	XML *xpath.Expr
}

// UnmarshalText distinguishes the two languages.
func (p *Path) UnmarshalText(text []byte) (err error) {
	switch written := strings.TrimSpace(string(text)); {
	case strings.HasPrefix(written, "$"):
		p.JSON, err = jsonpath.Parse(written)
	case strings.Contains(written, "/"):
		p.XML, err = xpath.Compile(xmldoc.WithoutPrefixes(written))
	default:
		err = fmt.Errorf("%q is neither a JSONPath such as $.items nor an XPath such as //item", written)
	}
	return err
}

// Syntax names the type in the reference pages.
func (Path) Syntax() string { return "JSONPath or XPath" }

// IsSet reports whether the setting was given.
func (p Path) IsSet() bool {
	return p.JSON != nil || p.XML != nil
}

// HoldsInJSON reports whether the path finds something other than null or false.
func (p Path) HoldsInJSON(document *jsonselect.Document) bool {
	return slices.ContainsFunc(document.Select(p.JSON), func(v *event.Value) bool { return v.IsTrue() || v.Kind() > event.Bool })
}

// HoldsInXML reports whether the path is true, or finds a node whose text is not false.
func (p Path) HoldsInXML(document *xmldoc.Navigator) bool {
	result := p.XML.Evaluate(document.Copy())
	if nodes, ok := result.(*xpath.NodeIterator); ok {
		return nodes.MoveNext() && strings.TrimSpace(nodes.Current().Value()) != "false"
	}
	return result == true
}

// ReportsFailure knows the usual ways in which JSON reports a failure.
func ReportsFailure(root *event.Value) bool {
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

// Fault is a failure in SOAP 1.1 or 1.2.
type Fault struct {
	code, subcode, reason string
}

// FaultIn returns the fault of a document without prefixes, or nil.
func FaultIn(document *xmlquery.Node) *Fault {
	fault := xmlquery.FindOne(document, "/Envelope/Body/Fault")
	if fault == nil {
		return nil
	}
	text := func(paths ...string) string {
		for _, path := range paths {
			if n := xmlquery.FindOne(fault, path); n != nil {
				return strings.TrimSpace(n.InnerText())
			}
		}
		return ""
	}
	return &Fault{text("faultcode", "Code/Value"), text("Code/Subcode/Value"), text("faultstring", "Reason/Text")}
}

func (f *Fault) Error() string {
	return fmt.Sprintf("SOAP Fault %.100s: %.300q", f.code, f.reason)
}

// IsOfServer reports a fault that the same request may not meet again.
func (f *Fault) IsOfServer() bool {
	return strings.Contains(f.code, "Server") || strings.Contains(f.code, "Receiver")
}

// IsOfMessage reports a fault of the sender, unless it may be about credentials, for which SOAP has the same code.
func (f *Fault) IsOfMessage() bool {
	return (strings.HasSuffix(f.code, "Client") || strings.HasSuffix(f.code, "Sender")) && f.subcode == "" && !aboutCredentials().MatchString(f.reason)
}

var aboutCredentials = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)authenti|authori[sz]|credential|password|log.?in|token|session|security|denied|permission|api.?key`)
})
