package xmldoc

import (
	"bytes"
	"encoding/xml"
	"slices"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/xmltoken"
)

// Split emits each element that lies depth levels below the root, as it was written, and with the
// namespaces that it inherits. An error may come after some were emitted.
func Split(text []byte, depth int, limits event.Limits, emit func(element []byte) error) error {
	s := newScanner(text, limits)
	var (
		first     openTag
		start     int
		inherited []xml.Attr
		isStale   bool
	)
	for {
		token, err := s.next()
		if token == nil || err != nil {
			return err
		}
		switch token.Kind {
		case xmltoken.Start:
			isStale = isStale || len(s.open) <= depth
			if len(s.open) == depth+1 {
				first, start = s.open[depth], s.start
			}
		case xmltoken.End:
			if len(s.open) != depth {
				continue
			}
			if isStale {
				inherited, isStale = namespacesOf(s.open), false
			}
			if err := emit(withNamespaces(s.text[start:s.end()], first, inherited)); err != nil {
				return err
			}
		}
	}
}

// namespacesOf lists the declarations that hold inside the last of the ancestors.
func namespacesOf(ancestors []openTag) (declarations []xml.Attr) {
	places := map[xml.Name]int{}
	for _, ancestor := range ancestors {
		for _, attribute := range ancestor.declarations {
			if at, isKnown := places[attribute.Name]; isKnown {
				declarations[at] = attribute
			} else {
				places[attribute.Name], declarations = len(declarations), append(declarations, attribute)
			}
		}
	}
	return slices.DeleteFunc(declarations, func(a xml.Attr) bool { return a == xml.Attr{Name: xml.Name{Local: "xmlns"}} })
}

// withNamespaces adds unused declarations too, since a value may hold a prefix, as xsi:type's does.
func withNamespaces(element []byte, tag openTag, inherited []xml.Attr) []byte {
	if len(inherited) == 0 {
		return slices.Clip(element)
	}
	own := map[xml.Name]bool{}
	for _, attribute := range tag.declarations {
		own[attribute.Name] = true
	}
	nameEnd := bytes.IndexAny(element, " \t\r\n/>")
	var whole bytes.Buffer
	whole.Write(element[:nameEnd])
	for _, declaration := range inherited {
		if !own[declaration.Name] {
			whole.WriteString(" " + qualified(declaration.Name) + `="`)
			_ = xml.EscapeText(&whole, []byte(declaration.Value)) // a Buffer does not fail
			whole.WriteByte('"')
		}
	}
	whole.Write(element[nameEnd:])
	return whole.Bytes()
}
