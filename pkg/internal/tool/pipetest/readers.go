package pipetest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
)

// reader takes in a part of the file.
type reader func(*yaml.Node) error

type readers map[string]reader

func (f *File) attribute(n *yaml.Node, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s:%d: %w", f.Path, n.Line, err)
}

func (f *File) fields(n *yaml.Node, known readers) error {
	return f.entries(func(key, value *yaml.Node) error {
		if known[key.Value] == nil {
			return f.attribute(key, fmt.Errorf("unknown key %q%s", key.Value, config.Suggest(key.Value, slices.Sorted(maps.Keys(known)))))
		}
		return known[key.Value](value)
	})(n)
}

func (f *File) entries(read func(key, value *yaml.Node) error) reader {
	return func(n *yaml.Node) (err error) {
		n = config.Resolve(n)
		if n.Kind != yaml.MappingNode {
			return f.attribute(n, errors.New("this must be keys with values"))
		}
		seen := map[string]bool{}
		for key, value := range config.Entries(n) {
			if seen[key.Value] {
				return f.attribute(key, fmt.Errorf("%s is given twice", key.Value))
			}
			seen[key.Value], err = true, errors.Join(err, read(key, value))
		}
		return err
	}
}

// elements takes a bare value for a list of one.
func (f *File) elements(read reader) reader {
	return func(n *yaml.Node) (err error) {
		n = config.Resolve(n)
		if n.ShortTag() == "!!null" {
			return f.attribute(n, errors.New("this is empty; [] stands for none"))
		} else if n.Kind != yaml.SequenceNode {
			return read(n)
		}
		for _, element := range n.Content {
			err = errors.Join(err, read(config.Resolve(element)))
		}
		return err
	}
}

func (f *File) text(into *string) reader {
	return func(n *yaml.Node) error {
		*into = n.Value
		if n.Kind != yaml.ScalarNode {
			return f.attribute(n, errors.New("this must be a text"))
		}
		return nil
	}
}

func (f *File) texts(into *[]string) reader {
	return func(n *yaml.Node) error {
		*into = []string{}
		return f.elements(func(n *yaml.Node) error {
			*into = append(*into, "")
			return f.text(&(*into)[len(*into)-1])(n)
		})(n)
	}
}

func (f *File) json(into **event.Value) reader {
	return func(n *yaml.Node) error {
		var document config.Document
		err := document.UnmarshalYAML(n)
		*into = document.Value()
		return f.attribute(n, err)
	}
}

func (f *File) object(into **event.Value) reader {
	return func(n *yaml.Node) error {
		return cmp.Or(f.entries(func(_, _ *yaml.Node) error { return nil })(n), f.json(into)(n))
	}
}

// payload is a text as it is written, or anything else as JSON.
func (f *File) payload(n *yaml.Node) (string, error) {
	if n.Kind == yaml.ScalarNode {
		return n.Value, nil
	}
	var v *event.Value
	err := f.json(&v)(n)
	return v.Text(), err
}
