package xmldoc

import (
	"strings"

	"github.com/antchfx/xmlquery"

	"github.com/numastash/numastash/pkg/event"
)

// Shape says how an element becomes JSON. One with only text is that text. Any other is an
// object of its attributes, children and text, in which a name that repeats has an array.
type Shape struct {
	AttributePrefix string
	TextName        string
	ForceArray      bool // a child that does not repeat is in an array too
	ForceObject     bool // an element with only text is an object too
	Empty           Empty
	ReadsNil        bool // xsi:nil gives null, and XML Schema's other attributes are left out
}

// Empty is what an element with no attribute, child or text becomes.
type Empty uint8

// The choices.
const (
	EmptyText Empty = iota
	EmptyObject
	EmptyOmitted // from its parent; alone it is an empty object
)

const schemaInstance = "http://www.w3.org/2001/XMLSchema-instance"

// Value converts an element, or gives any other node's text.
func (s *Shape) Value(arena *event.Arena, n *xmlquery.Node) *event.Value {
	if n.Type != xmlquery.ElementNode {
		return arena.NewString(n.InnerText())
	}
	object := arena.NewObject()
	for _, a := range n.Attr {
		if !s.ReadsNil || a.NamespaceURI != schemaInstance {
			add(arena, object, s.AttributePrefix+qualified(a.Name), arena.NewString(a.Value), false)
		} else if a.Name.Local == "nil" && (a.Value == "true" || a.Value == "1") {
			return arena.NewNull()
		}
	}
	text := s.addChildren(arena, object, n)
	trimmed := strings.TrimSpace(text)
	if object.Len() == 0 && !s.ForceObject && (trimmed != "" || s.Empty == EmptyText) {
		return arena.NewString(text)
	}
	if trimmed != "" {
		add(arena, object, s.TextName, arena.NewString(trimmed), false)
	}
	return object
}

// addChildren returns the text between them.
func (s *Shape) addChildren(arena *event.Arena, object *event.Value, n *xmlquery.Node) string {
	if only := n.FirstChild; only != nil && only == n.LastChild && only.Type == xmlquery.TextNode {
		return only.Data
	}
	var text strings.Builder
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		switch child.Type {
		case xmlquery.ElementNode:
			if v := s.Value(arena, child); s.Empty != EmptyOmitted || v.Kind() != event.Object || v.Len() > 0 {
				add(arena, object, child.Data, v, s.ForceArray)
			}
		case xmlquery.TextNode:
			text.WriteString(child.Data)
		}
	}
	return text.String()
}

// add counts on no element's own value being an array.
func add(arena *event.Arena, object *event.Value, name string, v *event.Value, inArray bool) {
	switch earlier := object.Field(name); {
	case earlier.Kind() == event.Array:
		earlier.Append(v)
	case earlier != nil:
		object.Put(name, arena.NewArray(earlier, v))
	case inArray:
		object.Put(name, arena.NewArray(v))
	default:
		object.Put(name, v)
	}
}
