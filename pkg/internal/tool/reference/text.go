// Package reference describes nodes from their settings structs: as text for a terminal,
// and as the Markdown pages under docs.
package reference

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
)

var kinds = []node.Kind{node.KindSource, node.KindFilter, node.KindReducer, node.KindSink}

func plural(kind node.Kind) string {
	return strings.ToUpper(string(kind[:1])) + string(kind[1:]) + "s"
}

func ofKind(catalog node.Catalog, kind node.Kind) []*node.Definition {
	var definitions []*node.Definition
	for _, name := range slices.Compact(catalog.Names(kind)) {
		definition, _ := catalog.Find(kind, name) // the catalog gave the name
		definitions = append(definitions, definition)
	}
	return definitions
}

// WriteList lists the nodes, a line each.
func WriteList(w io.Writer, catalog node.Catalog) {
	width := 0
	for _, definition := range catalog {
		width = max(width, len(definition.Name))
	}
	for _, kind := range kinds {
		fmt.Fprintf(w, "%s:\n", plural(kind))
		for _, definition := range ofKind(catalog, kind) {
			fmt.Fprintf(w, "  %-*s  %s\n", width, definition.Name, definition.Summary)
		}
	}
}

// WriteOptions lists a node's options.
func WriteOptions(w io.Writer, d *node.Definition) {
	fmt.Fprintf(w, "%s %s: %s\n", d.Kind, d.Name, d.Summary)
	if d.FailureTag != "" {
		fmt.Fprintf(w, "Its failure tag is %s.\n", d.FailureTag)
	}
	if d.Kind == node.KindSource {
		fmt.Fprintln(w, sourceDefaults(d))
	}
	write := func(title string, options []config.Option) {
		if len(options) > 0 {
			fmt.Fprintf(w, "\n%s:\n", title)
		}
		for _, option := range options {
			facts := syntax(option)
			if option.Required {
				facts += "; required"
			} else if option.Default != "" {
				facts += "; default " + option.Default
			}
			fmt.Fprintf(w, "  %s%s (%s)\n      %s\n", config.Prefix(d.Name), option.Name, facts, option.Description)
		}
	}
	write("Options", d.Options)
	write("Options of all "+string(d.Kind)+"s", node.CommonOptions(d.Kind))
}

func syntax(option config.Option) string {
	if option.Choices != nil {
		return strings.Join(option.Choices, ", ")
	}
	return option.Syntax
}

func sourceDefaults(d *node.Definition) string {
	return fmt.Sprintf("By default its MODE is %s, and its CODEC %s.", map[bool]string{true: "batch", false: "streaming"}[d.Batch], d.Codec)
}
