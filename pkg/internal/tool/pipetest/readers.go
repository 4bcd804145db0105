package pipetest

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
)

// The methods here read a part of the file. They record what is wrong with it, and go on.

func (f *File) errorf(n *yaml.Node, format string, args ...any) {
	f.errs = append(f.errs, fmt.Errorf("%s:%d: %w", f.Path, n.Line, fmt.Errorf(format, args...)))
}

func (f *File) check(n *yaml.Node, err error) {
	if err != nil {
		f.errorf(n, "%w", err)
	}
}

func readKeys[T any](f *File, n *yaml.Node, known []key[T], into *T) {
	var names []string
	for _, k := range known {
		names = append(names, k.name)
	}
	f.entries(n, func(name, value *yaml.Node) {
		if i := slices.Index(names, name.Value); i >= 0 {
			known[i].read(f, into, value)
		} else {
			f.errorf(name, "unknown key %q%s", name.Value, config.Suggest(name.Value, names))
		}
	})
}

func (f *File) entries(n *yaml.Node, read func(key, value *yaml.Node)) {
	if n.Kind != yaml.MappingNode {
		f.errorf(n, "this must be keys with values")
		return
	}
	seen := map[string]bool{}
	for key, value := range config.Entries(n) {
		if seen[key.Value] {
			f.errorf(key, "%s is given twice", key.Value)
			return
		}
		seen[key.Value] = true
		read(key, value)
	}
}

// listOf takes a bare value for a list of one. Its result is never nil.
func listOf[T any](f *File, n *yaml.Node, read func(*yaml.Node) T) []T {
	list := []T{}
	switch {
	case n.ShortTag() == "!!null":
		f.errorf(n, "this is empty; [] stands for none")
	case n.Kind != yaml.SequenceNode:
		list = append(list, read(n))
	default:
		for _, element := range n.Content {
			list = append(list, read(config.Resolve(element)))
		}
	}
	return list
}

func (f *File) text(n *yaml.Node) string {
	if n.Kind != yaml.ScalarNode {
		f.errorf(n, "this must be a text")
	}
	return n.Value
}

func (f *File) json(n *yaml.Node) *event.Value {
	var document config.Document
	f.check(n, document.UnmarshalYAML(n))
	return document.Value()
}

func (f *File) object(n *yaml.Node) *event.Value {
	f.entries(n, func(_, _ *yaml.Node) {})
	return f.json(n)
}

// payload is a text as it is written, or anything else as JSON.
func (f *File) payload(n *yaml.Node) string {
	if n.Kind == yaml.ScalarNode {
		return n.Value
	}
	return f.json(n).Text()
}
