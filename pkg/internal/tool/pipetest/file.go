// Package pipetest runs the files that say what must become of some events in a pipeline.
package pipetest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/lang/timefmt"
	"github.com/numastash/numastash/pkg/node"
)

// Suffix ends the name of a test file. Without it, that is the name of its pipeline.
const Suffix = ".test.yaml"

// File is a file of tests.
type File struct {
	Path      string
	document  *yaml.Node
	hasCRLF   bool
	pipelines []string
	now       string
	overrides []pipeline.Override
	tests     []*test
}

type test struct {
	node       *yaml.Node
	recorded   *yaml.Node // what takes its place after an update
	name, at   string
	sample     node.Sample
	out, never []place
}

// place is a sink or an edge, with what must or must not come there.
type place struct {
	node     *yaml.Node
	name     string
	matchers []matcher
}

// Read reads a test file. Its errors name their lines.
func Read(path string) (*File, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	f := &File{Path: path, document: new(yaml.Node), pipelines: []string{strings.TrimSuffix(path, Suffix) + ".yaml"}, now: "2026-01-01T00:00:00Z"}
	f.hasCRLF = bytes.Contains(text, []byte("\r\n")) // which the parser takes for two line ends after a comment
	decoder := yaml.NewDecoder(bytes.NewReader(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))))
	for next := f.document; ; next = new(yaml.Node) {
		if err := cmp.Or(decoder.Decode(next), config.CheckAliases(next)); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("%s: not YAML: %s", path, strings.TrimPrefix(config.YAMLError(err), "yaml: "))
		} else if next != f.document && next.Content[0].ShortTag() != "!!null" {
			return nil, f.attribute(next, errors.New("a second YAML document starts here; give it a file of its own"))
		}
	}
	if len(f.document.Content) > 0 {
		err = f.fields(f.document.Content[0], readers{
			"pipeline": f.readPipelines,
			"now":      f.readNow,
			"set":      f.entries(f.readOverride),
			"tests":    f.elements(f.readTest),
		})
	}
	if err == nil && len(f.tests) == 0 {
		err = fmt.Errorf("%s: there are no tests", path)
	}
	return f, err
}

func (f *File) readPipelines(n *yaml.Node) error {
	f.pipelines = nil
	err := f.texts(&f.pipelines)(n)
	for i, path := range f.pipelines {
		if !filepath.IsAbs(path) {
			f.pipelines[i] = filepath.Join(filepath.Dir(f.Path), path)
		}
	}
	return err
}

func (f *File) readNow(n *yaml.Node) error {
	f.now = n.Value
	if _, err := timefmt.ParseISO(f.now, time.UTC); err != nil {
		return f.attribute(n, errors.New("now must be an ISO 8601 time"))
	}
	return nil
}

func (f *File) readOverride(key, value *yaml.Node) error {
	text, err := f.payload(value)
	if err != nil {
		return err
	}
	override, err := pipeline.ParseOverride(key.Value + "=" + text)
	f.overrides = append(f.overrides, override)
	return f.attribute(key, err)
}

func (f *File) readTest(n *yaml.Node) error {
	t := &test{node: n, name: fmt.Sprint("test ", len(f.tests)+1)}
	f.tests = append(f.tests, t)
	err := f.fields(n, readers{
		"name": f.text(&t.name),
		"at":   f.text(&t.at),
		"in": f.elements(func(n *yaml.Node) error {
			item, err := f.payload(n)
			t.sample.Items = append(t.sample.Items, item)
			return err
		}),
		"metadata": f.object(&t.sample.Metadata),
		"keys":     f.texts(&t.sample.Keys),
		"headers": func(n *yaml.Node) error {
			t.sample.Headers = map[string]string{}
			return f.entries(func(key, value *yaml.Node) (err error) {
				t.sample.Headers[key.Value], err = f.payload(value)
				return err
			})(n)
		},
		"out":   f.places(&t.out),
		"never": f.places(&t.never),
	})
	if err == nil && len(t.sample.Items) == 0 {
		return f.attribute(n, errors.New("the test needs some events under in"))
	}
	return err
}

func (f *File) places(into *[]place) reader {
	return f.entries(func(key, value *yaml.Node) error {
		p := place{node: key, name: edgeName(key.Value)}
		err := f.elements(func(n *yaml.Node) error {
			var m matcher
			err := f.fields(n, readers{
				"event": f.json(&m.event), "has": f.object(&m.has), "lacks": f.texts(&m.lacks), "tags": f.texts(&m.tags), "keys": f.texts(&m.keys),
				"text": func(n *yaml.Node) error {
					m.text = new(string)
					return f.text(m.text)(n)
				},
			})
			p.matchers = append(p.matchers, m)
			return cmp.Or(err, f.attribute(n, m.check()))
		})(value)
		*into = append(*into, p)
		return err
	})
}

// edgeName writes a -> b in one way.
func edgeName(name string) string {
	if from, to, isEdge := strings.Cut(name, "->"); isEdge {
		return strings.TrimSpace(from) + " -> " + strings.TrimSpace(to)
	}
	return name
}
