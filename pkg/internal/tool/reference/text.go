// Package reference describes nodes from their settings structs, for a terminal. Its tests write the pages under docs.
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
			facts := option.Type.String()
			if option.Required {
				facts += "; required"
			} else if option.Default != "" {
				facts += "; default " + option.Default
			}
			fmt.Fprintf(w, "  %s%s (%s)\n      %s\n", prefix(d), option.Name, facts, option.Description)
		}
	}
	write("Options", d.Options)
	write("Options of all "+string(d.Kind)+"s", node.CommonOptions(d.Kind))
}

func sourceDefaults(d *node.Definition) string {
	mode := "streaming"
	if d.Batch {
		mode = "batch"
	}
	return fmt.Sprintf("By default its MODE is %s, and its CODEC %s.", mode, d.Codec)
}
