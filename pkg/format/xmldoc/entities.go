package xmldoc

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// What entities may add to a document, and how deeply they may refer to one another.
const (
	maxEntityBytes = 1 << 20
	maxEntityDepth = 16
)

var (
	// Matches an entity's name and quoted text, which an external one lacks; or another quotation, to pass over it.
	entityDeclaration = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`<!ENTITY\s+([^\s%]+)\s+("[^"]*"|'[^']*')?|"[^"]*"|'[^']*'`)
	})
	// Matches a reference, or markup in which there are none.
	entityReference = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)&([^\s#&;<]+);|<!\[CDATA\[.*?(?:]]>|$)|<!--.*?(?:-->|$)|<\?.*?(?:\?>|$)`)
	})
)

// expansion replaces the references to a DOCTYPE's entities before the text is parsed, so that any piece of it stands alone.
type expansion struct {
	entities map[string]entity
	text     []byte
	spent    int
}

type entity struct {
	text       string
	isExternal bool
}

func entitiesIn(doctype string) map[string]entity {
	entities := map[string]entity{}
	quotes := strings.NewReplacer(`"`, "&quot;", "'", "&apos;")
	for _, match := range entityDeclaration().FindAllStringSubmatch(doctype, -1) {
		name, quoted := match[1], match[2]
		if _, isDeclared := entities[name]; isDeclared || name == "" {
			continue
		}
		if quoted == "" {
			entities[name] = entity{isExternal: true}
			continue
		}
		text := quoted[1 : len(quoted)-1]
		if !strings.Contains(text, "<") { // so it may stand in an attribute, which a quote must not end
			text = quotes.Replace(text)
		}
		entities[name] = entity{text: text}
	}
	for _, own := range [...]string{"lt", "gt", "amp", "quot", "apos"} {
		delete(entities, own)
	}
	return entities
}

func (x *expansion) append(text string, depth int) error {
	for {
		at := entityReference().FindStringSubmatchIndex(text)
		if at == nil {
			x.text = append(x.text, text...)
			return nil
		}
		name := text[max(at[2], 0):max(at[3], 0)]
		found, isDeclared := x.entities[name]
		x.spent += len(found.text)
		switch {
		case !isDeclared:
			x.text = append(x.text, text[:at[1]]...)
		case found.isExternal:
			return fmt.Errorf("&%.40s; is an external entity, and those are never read", name)
		case depth == maxEntityDepth:
			return fmt.Errorf("entities refer to one another past the limit of %d levels", maxEntityDepth)
		case x.spent > maxEntityBytes:
			return fmt.Errorf("entities expand past the limit of %d bytes", maxEntityBytes)
		default:
			x.text = append(x.text, text[:at[0]]...)
			if err := x.append(found.text, depth+1); err != nil {
				return err
			}
		}
		text = text[at[1]:]
	}
}
