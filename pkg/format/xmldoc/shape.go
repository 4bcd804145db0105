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

// child is a converted element.
type child struct {
	parent *xmlquery.Node
	name   string
	value  *event.Value
}

// Read converts a document's root element. It lets go of each element once that is converted, since
// a whole tree takes several times the memory of its JSON.
func (s *Shape) Read(arena *event.Arena, text []byte, dropsPrefixes bool) (root *event.Value, err error) {
	err = withBuilder(func(b *builder) error {
		b.converted = b.converted[:0]
		document, err := b.parse(text, arena.Limits(), valuesWhenConverted, func(n *xmlquery.Node) {
			if dropsPrefixes {
				DropPrefixes(n)
			}
			first := len(b.converted)
			for first > 0 && b.converted[first-1].parent == n {
				first--
			}
			root = s.element(arena, n, b.converted[first:])
			b.converted = append(b.converted[:first], child{n.Parent, n.Data, root})
		})
		if err == nil {
			b.release(document)
		}
		return err
	})
	return root, err
}

// Value converts an element, or gives any other node's text.
func (s *Shape) Value(arena *event.Arena, n *xmlquery.Node) *event.Value {
	if n.Type != xmlquery.ElementNode {
		return arena.NewString(n.InnerText())
	}
	var children []child
	for c := n.FirstChild; c != nil; c = c.NextSibling {
		if c.Type == xmlquery.ElementNode {
			children = append(children, child{n, c.Data, s.Value(arena, c)})
		}
	}
	return s.element(arena, n, children)
}

func (s *Shape) element(arena *event.Arena, n *xmlquery.Node, children []child) *event.Value {
	text := ownText(n)
	trimmed := strings.TrimSpace(text)
	if len(n.Attr)+len(children) == 0 && s.staysText(trimmed) { // spares the commonest element an object
		return arena.NewString(text)
	}
	object := arena.NewObject()
	for _, a := range n.Attr {
		if !s.ReadsNil || a.NamespaceURI != schemaInstance {
			add(arena, object, s.AttributePrefix+qualified(a.Name), arena.NewString(a.Value), false)
		} else if a.Name.Local == "nil" && (a.Value == "true" || a.Value == "1") {
			return arena.NewNull()
		}
	}
	for _, c := range children {
		if s.Empty != EmptyOmitted || c.value.Kind() != event.Object || c.value.Len() > 0 {
			add(arena, object, c.name, c.value, s.ForceArray)
		}
	}
	if object.Len() == 0 && s.staysText(trimmed) {
		return arena.NewString(text)
	}
	if trimmed != "" {
		add(arena, object, s.TextName, arena.NewString(trimmed), false)
	}
	return object
}

func (s *Shape) staysText(trimmed string) bool {
	return !s.ForceObject && (trimmed != "" || s.Empty == EmptyText)
}

// ownText is the text between an element's children.
func ownText(n *xmlquery.Node) string {
	if only := n.FirstChild; only != nil && only == n.LastChild && only.Type == xmlquery.TextNode {
		return only.Data
	}
	var text strings.Builder
	for c := n.FirstChild; c != nil; c = c.NextSibling {
		if c.Type == xmlquery.TextNode {
			text.WriteString(c.Data)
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
