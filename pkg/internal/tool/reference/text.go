// Package reference describes nodes from their settings structs, for a terminal and the studio. Its tests write the pages under docs.
package reference

import (
	"fmt"
	"io"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
)

var kinds = []node.Kind{node.KindSource, node.KindFilter, node.KindReducer, node.KindSink, node.KindDecoder, node.KindEncoder, node.KindStore}

func plural(kind node.Kind) string {
	return strings.ToUpper(string(kind[:1])) + string(kind[1:]) + "s"
}

// prefix is what a definition's variables start with.
func prefix(d *node.Definition) string {
	switch d.Kind {
	case node.KindDecoder:
		return "<SOURCE>_"
	case node.KindEncoder:
		return "<SINK>_"
	case node.KindStore:
		return "STATE_"
	default:
		return config.Prefix(d.Name)
	}
}

// WriteList lists the nodes, a line each.
func WriteList(w io.Writer, catalog node.Catalog) {
	width := 0
	for _, definition := range catalog {
		width = max(width, len(definition.Name))
	}
	for _, kind := range kinds {
		fmt.Fprintf(w, "%s:\n", plural(kind))
		for _, definition := range catalog.All(kind) {
			fmt.Fprintf(w, "  %-*s  %s\n", width, definition.Name, definition.Summary)
		}
	}
}

// Page is the reference of one node.
type Page struct {
	Summary string `json:"summary"`
	// Facts are whole sentences.
	Facts    []string  `json:"facts,omitempty"`
	Sections []Section `json:"sections,omitempty"`
}

// Section is a node's own options, or those of its kind.
type Section struct {
	Title   string   `json:"title"`
	Options []Option `json:"options"`
}

// Option describes an option. Name lacks the node's prefix.
type Option struct {
	Name string `json:"name"`
	// Facts are its type, and its default or that it is required.
	Facts       string `json:"facts"`
	Description string `json:"description"`
}

// Of describes a node.
func Of(d *node.Definition) Page {
	page := Page{Summary: d.Summary}
	if d.FailureTag != "" {
		page.Facts = append(page.Facts, fmt.Sprintf("Its failure tag is %s.", d.FailureTag))
	}
	if d.Kind == node.KindSource {
		page.Facts = append(page.Facts, sourceDefaults(d))
	}
	page.add("Options", d.Options())
	page.add("Options of all "+string(d.Kind)+"s", node.CommonOptions(d.Kind))
	return page
}

func (p *Page) add(title string, options []config.Option) {
	section := Section{Title: title}
	for _, option := range options {
		facts := option.Type.String()
		if option.Required {
			facts += "; required"
		} else if option.Default != "" {
			facts += "; default " + option.Default
		}
		section.Options = append(section.Options, Option{option.Name, facts, option.Description})
	}
	if len(options) > 0 {
		p.Sections = append(p.Sections, section)
	}
}

// WriteOptions lists a node's options.
func WriteOptions(w io.Writer, d *node.Definition) {
	page := Of(d)
	fmt.Fprintf(w, "%s %s: %s\n", d.Kind, d.Name, page.Summary)
	for _, fact := range page.Facts {
		fmt.Fprintln(w, fact)
	}
	for _, section := range page.Sections {
		fmt.Fprintf(w, "\n%s:\n", section.Title)
		for _, option := range section.Options {
			fmt.Fprintf(w, "  %s%s (%s)\n      %s\n", prefix(d), option.Name, option.Facts, option.Description)
		}
	}
}

func sourceDefaults(d *node.Definition) string {
	mode := "streaming"
	if d.Batch {
		mode = "batch"
	}
	return fmt.Sprintf("By default its MODE is %s, and its CODEC %s.", mode, d.Codec)
}
