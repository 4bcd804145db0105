package bench

import (
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins"
	"github.com/numastash/numastash/test/testkit"
)

// nodeCase is a row of testdata/nodes.yaml, which explains the fields.
type nodeCase struct {
	kind                 node.Kind
	Node, Name           string
	Options              map[string]any
	Input, Server, Needs string
	Gives, Untimed       string
	Events               float64
}

var timedKinds = []node.Kind{node.KindFilter, node.KindDecoder, node.KindEncoder, node.KindReducer, node.KindSink}

func nodeCases(tb testing.TB) (cases []nodeCase) {
	file, err := os.Open("testdata/nodes.yaml")
	testkit.Check(tb, err)
	defer file.Close() //nolint:errcheck // it was only read
	var byKind map[node.Kind][]nodeCase
	decoder := yaml.NewDecoder(file)
	decoder.KnownFields(true)
	testkit.Check(tb, decoder.Decode(&byKind))
	for _, kind := range timedKinds {
		for _, c := range byKind[kind] {
			c.kind, c.Input = kind, cmp.Or(c.Input, "event")
			cases = append(cases, c)
		}
	}
	return cases
}

// environment gives the options as variables.
func (c nodeCase) environment() map[string]string {
	env := map[string]string{}
	for option, value := range c.Options {
		text, isText := value.(string)
		if !isText {
			text = asJSON(value)
		}
		env[strings.ToUpper(strings.ReplaceAll(c.Node, "-", "_")+"_"+option)] = text
	}
	return env
}

func asJSON(v any) string {
	text, _ := json.Marshal(v) // it was read from YAML
	return string(text)
}

func TestEveryNodeHasACase(t *testing.T) {
	cases, catalog := nodeCases(t), plugins.Catalog()
	for _, kind := range timedKinds {
		for _, name := range catalog.Names(kind) {
			if !slices.ContainsFunc(cases, func(c nodeCase) bool { return c.kind == kind && c.Node == name }) {
				t.Errorf("testdata/nodes.yaml has no case for the %s %s", kind, name)
			}
		}
	}
	for _, c := range cases {
		if _, err := catalog.Find(c.kind, c.Node); err != nil {
			t.Error(err)
		}
		if inputs[c.Input] == nil || c.Server != "" && standIns[c.Server] == nil {
			t.Errorf("the %s %s names an unknown input or server", c.kind, c.Node)
		}
	}
}
