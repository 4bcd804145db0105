package pipetest

import (
	"errors"
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// ParseStubs reads what a test file has under stubs. The origin names the text in errors.
func ParseStubs(origin, text string) (node.Stubs, error) {
	parsed, err := config.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", origin, err)
	}
	f := &File{Path: origin}
	stubs := f.readStubs(parsed)
	return stubs, errors.Join(f.errs...)
}

func (f *File) readStubs(n *yaml.Node) node.Stubs {
	stubs := node.Stubs{}
	f.entries(n, func(name, value *yaml.Node) {
		stub := &node.Stub{}
		readKeys(f, value, stubKeys, stub)
		if stub.Failure != "" && stub.Fields != nil {
			f.errorf(name, "a stub has set or fail, not both")
		}
		stubs[name.Value] = stub
	})
	return stubs
}

func (f *File) readStubFields(n *yaml.Node) (fields []node.StubField) {
	f.entries(n, func(key, value *yaml.Node) {
		name, err := event.ParseRef(key.Value)
		f.check(key, err)
		fields = append(fields, node.StubField{Name: name, Value: f.json(value)})
	})
	return fields
}

func (f *File) readStubFailure(n *yaml.Node) string {
	if n.Value == "" {
		f.errorf(n, "fail needs a reason")
	}
	return n.Value
}
