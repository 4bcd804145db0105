package xml

import (
	"fmt"
	"math"
	"sync"

	"github.com/antchfx/xmlquery"
	"github.com/antchfx/xpath"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/xmldoc"
)

type query struct {
	field    event.Ref
	compiled sync.Pool // an expression keeps state while it is evaluated
}

func (s *settings) compile(path string, field event.Ref) (*query, error) {
	var namespaces map[string]string
	if len(s.Namespaces) > 0 {
		namespaces = map[string]string{}
	}
	for _, entry := range s.Namespaces {
		namespaces[entry.Key] = entry.Value
	}
	if s.RemoveNamespaces {
		path = xmldoc.WithoutPrefixes(path)
	}
	if _, err := xpath.CompileWithNS(path, namespaces); err != nil {
		return nil, fmt.Errorf("%q is not an XPath: %w", path, err)
	}
	return &query{field: field, compiled: sync.Pool{New: func() any {
		expression, _ := xpath.CompileWithNS(path, namespaces) // it compiled above
		return expression
	}}}, nil
}

func (f *filter) evaluate(e *event.Event, q *query, document *xmlquery.Node) (*event.Value, error) {
	expression := q.compiled.Get().(*xpath.Expr)
	defer q.compiled.Put(expression)
	results := e.NewArray()
	navigator := xmldoc.NewNavigator(document, f.Timeout)
	switch result := expression.Evaluate(navigator).(type) {
	case string:
		results.Append(e.NewString(result))
	case bool:
		results.Append(e.NewBool(result))
	case float64:
		results.Append(number(e, result))
	case *xpath.NodeIterator:
		for total := 0; result.MoveNext(); {
			text := textOf(result.Current().(*xmldoc.Navigator))
			total += len(text)
			if total > f.maxBytes { // results may lie inside one another
				return nil, fmt.Errorf("the results for %s are over the limit of %d bytes (NUMASTASH_MAX_RECORD_BYTES)", q.field, f.maxBytes)
			}
			results.Append(e.NewString(text))
		}
	}
	if navigator.TimedOut() {
		return nil, fmt.Errorf("the XPath for %s took longer than the limit of %s (TIMEOUT)", q.field, f.Timeout)
	}
	return results, nil
}

func number(e *event.Event, n float64) *event.Value {
	if n == math.Trunc(n) && math.Abs(n) < 1<<53 {
		return e.NewInt(int64(n))
	}
	return e.NewFloat(n)
}

func textOf(found *xmldoc.Navigator) string {
	if kind := found.NodeType(); kind == xpath.ElementNode || kind == xpath.RootNode {
		return found.Current().OutputXMLWithOptions(xmlquery.WithOutputSelf(), xmlquery.WithPreserveSpace(), xmlquery.WithEmptyTagSupport())
	}
	return found.Value()
}
