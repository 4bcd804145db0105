package xmldoc

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/antchfx/xmlquery"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/xmltoken"
)

// Parse reads a document in UTF-8, which must never change, into a tree for XPath. A prefix that nothing declares is allowed, and has no namespace.
func Parse(text []byte, limits event.Limits) (*xmlquery.Node, error) {
	return newBuilder().parse(text, limits, valuesInTree, nil)
}

// Visit is [Parse] for a tree that lives only during use, which lets its nodes serve again.
func Visit(text []byte, limits event.Limits, use func(document *xmlquery.Node) error) error {
	return withBuilder(func(b *builder) error {
		document, err := b.parse(text, limits, valuesInTree, nil)
		if err != nil {
			return err
		}
		defer b.release(document)
		return use(document)
	})
}

var builders = sync.Pool{New: func() any { return newBuilder() }}

// What a large document needed is not kept.
const maxBytesOfKeptTree = 64 << 10

func withBuilder(use func(*builder) error) error {
	b := builders.Get().(*builder)
	err := use(b)
	if err == nil && len(b.scanner.text) <= maxBytesOfKeptTree {
		clear(b.namespaces)
		builders.Put(b)
	}
	return err
}

func newBuilder() *builder {
	return &builder{namespaces: map[string][]string{}}
}

// parse builds the tree. With take, it gives that each element as soon as it is whole, and then lets go of the element.
func (b *builder) parse(text []byte, limits event.Limits, valuesEach int, take func(*xmlquery.Node)) (*xmlquery.Node, error) {
	s := &b.scanner
	s.reset(text, limits)
	b.parent = b.newNode(xmlquery.DocumentNode, "")
	for nodes := 0; ; {
		token, err := s.next()
		if err != nil {
			return nil, err
		}
		if limits.Exceeded(nodes * valuesEach) {
			return nil, limits.TooManyValues()
		}
		if token == nil {
			return b.parent, nil
		}
		switch token.Kind {
		case xmltoken.Start:
			nodes += 1 + len(token.Attr)
			b.enter(token)
		case xmltoken.End:
			element := b.parent
			b.leave()
			if take != nil {
				take(element)
				b.release(element)
			}
		case xmltoken.Text:
			if len(s.open) > 0 {
				b.text = append(b.text, token.Text)
			}
		case xmltoken.Comment:
			nodes++
			b.add(b.newNode(xmlquery.CommentNode, token.Text))
		}
	}
}

type builder struct {
	scanner    scanner
	converted  []child // for [Shape.Read]: those that wait for their parents to end
	parent     *xmlquery.Node
	text       []string            // to XPath, text and the CDATA beside it are one node
	namespaces map[string][]string // by prefix, the innermost last
	spare      *xmlquery.Node      // those that were released, linked as siblings
}

func (b *builder) newNode(kind xmlquery.NodeType, data string) *xmlquery.Node {
	n := b.spare
	if n == nil {
		return &xmlquery.Node{Type: kind, Data: data}
	}
	b.spare = n.NextSibling
	*n = xmlquery.Node{Type: kind, Data: data, Attr: n.Attr[:0]}
	return n
}

// release ends the life of a node, and of those inside it.
func (b *builder) release(n *xmlquery.Node) {
	for n.FirstChild != nil {
		b.release(n.FirstChild)
	}
	xmlquery.RemoveFromTree(n)
	n.NextSibling, b.spare = b.spare, n
}

func (b *builder) add(n *xmlquery.Node) {
	b.endText()
	xmlquery.AddChild(b.parent, n)
}

func (b *builder) endText() {
	if len(b.text) == 0 {
		return
	}
	if text := strings.Join(b.text, ""); text != "" {
		xmlquery.AddChild(b.parent, b.newNode(xmlquery.TextNode, text))
	}
	b.text = b.text[:0]
}

func (b *builder) enter(tag *xmltoken.Token) {
	for _, a := range tag.Attr {
		if prefix, declares := declaredPrefix(a.Name); declares {
			b.namespaces[prefix] = append(b.namespaces[prefix], a.Value)
		}
	}
	n := b.newNode(xmlquery.ElementNode, tag.Name.Local)
	n.Prefix, n.NamespaceURI, n.Attr = tag.Name.Space, b.namespace(tag.Name.Space), slices.Grow(n.Attr, len(tag.Attr))[:len(tag.Attr)]
	for i, a := range tag.Attr {
		n.Attr[i] = (xmlquery.Attr{Name: a.Name, Value: a.Value})
		if a.Name.Space != "" {
			n.Attr[i].NamespaceURI = b.namespace(a.Name.Space)
		}
	}
	b.add(n)
	b.parent = n
}

func (b *builder) leave() {
	b.endText()
	for _, a := range b.parent.Attr {
		if prefix, declares := declaredPrefix(a.Name); declares {
			b.namespaces[prefix] = b.namespaces[prefix][:len(b.namespaces[prefix])-1]
		}
	}
	b.parent = b.parent.Parent
}

func (b *builder) namespace(prefix string) string {
	if declared := b.namespaces[prefix]; len(declared) > 0 {
		return declared[len(declared)-1]
	}
	if prefix == "xml" {
		return "http://www.w3.org/XML/1998/namespace"
	}
	return ""
}

// DropPrefixes leaves local names in a tree, since a writer may choose other prefixes each time.
func DropPrefixes(n *xmlquery.Node) {
	n.Prefix = ""
	n.Attr = slices.DeleteFunc(n.Attr, func(a xmlquery.Attr) bool {
		_, declares := declaredPrefix(a.Name)
		return declares
	})
	for i := range n.Attr {
		n.Attr[i].Name.Space = ""
	}
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		DropPrefixes(child)
	}
}

// Matches a text in quotes, or a name's prefix and the character after it.
var quotedOrPrefix = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`('[^']*'|"[^"]*")|[\pL_][\pL\pN_.-]*:([\pL_*])`)
})

// WithoutPrefixes is [DropPrefixes] for an XPath.
func WithoutPrefixes(path string) string {
	return quotedOrPrefix().ReplaceAllString(path, "$1$2")
}
