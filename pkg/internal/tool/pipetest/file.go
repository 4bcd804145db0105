// Package pipetest runs the files that say what must become of some events in a pipeline.
package pipetest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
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
	written   []byte
	pipelines []string
	now       string
	overrides []pipeline.Override
	stubs     node.Stubs
	tests     []*test
	errs      []error
}

type test struct {
	node       *yaml.Node
	recorded   *yaml.Node // what takes its place after an update
	reached    []string   // the places of that at which something came
	name, at   string
	sample     node.Sample
	stubs      node.Stubs // with those of the file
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
	f, err := parse(path, text)
	if err == nil && len(f.tests) == 0 {
		return nil, fmt.Errorf("%s: there are no tests", path)
	}
	return f, err
}

func parse(path string, text []byte) (*File, error) {
	f := &File{Path: path, document: new(yaml.Node), pipelines: []string{strings.TrimSuffix(path, Suffix) + ".yaml"}, now: "2026-01-01T00:00:00Z"}
	f.written = text
	// The parser takes CRLF for two line ends after a comment.
	decoder := yaml.NewDecoder(bytes.NewReader(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))))
	for next := f.document; ; next = new(yaml.Node) {
		if err := cmp.Or(decoder.Decode(next), config.CheckAliases(next)); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("%s: not YAML: %s", path, strings.TrimPrefix(config.YAMLError(err), "yaml: "))
		} else if next != f.document && next.Content[0].ShortTag() != "!!null" {
			return nil, fmt.Errorf("%s:%d: a second YAML document starts here; give it a file of its own", path, next.Line)
		}
	}
	if len(f.document.Content) > 0 {
		readKeys(f, f.document.Content[0], fileKeys, f)
	}
	for i, t := range f.tests {
		f.complete(t, i)
	}
	return f, errors.Join(f.errs...)
}

// complete gives the test at an index its default name, and the stubs of the file.
func (f *File) complete(t *test, index int) {
	t.name = cmp.Or(t.name, fmt.Sprint("test ", index+1))
	own := t.stubs
	t.stubs = node.Stubs{}
	maps.Copy(t.stubs, f.stubs)
	maps.Copy(t.stubs, own)
}

func (f *File) readPath(n *yaml.Node) string {
	path := f.text(n)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(f.Path), path)
}

func (f *File) readNow(n *yaml.Node) {
	f.now = n.Value
	if _, err := timefmt.ParseISO(f.now, time.UTC); err != nil {
		f.errorf(n, "now must be an ISO 8601 time")
	}
}

func (f *File) readOverride(key, value *yaml.Node) {
	override, err := pipeline.ParseOverride(key.Value + "=" + f.payload(value))
	f.check(key, err)
	f.overrides = append(f.overrides, override)
}

func (f *File) readTest(n *yaml.Node) *test {
	t, errsBefore := &test{node: n}, len(f.errs)
	readKeys(f, n, testKeys, t)
	if len(f.errs) == errsBefore && len(t.sample.Items) == 0 {
		f.errorf(n, "the test needs some events under in")
	}
	return t
}

func (f *File) readTexts(n *yaml.Node) map[string]string {
	byName := map[string]string{}
	f.entries(n, func(key, value *yaml.Node) { byName[key.Value] = f.payload(value) })
	return byName
}

func (f *File) readPlaces(n *yaml.Node) (places []place) {
	f.entries(n, func(key, value *yaml.Node) {
		places = append(places, place{node: key, name: edgeName(key.Value), matchers: listOf(f, value, f.readMatcher)})
	})
	return places
}

func (f *File) readMatcher(n *yaml.Node) (m matcher) {
	errsBefore := len(f.errs)
	readKeys(f, n, eventKeys, &m)
	if len(f.errs) == errsBefore {
		f.check(n, m.check())
	}
	return m
}

// edgeName writes a -> b in one way.
func edgeName(name string) string {
	if from, to, isEdge := strings.Cut(name, "->"); isEdge {
		return strings.TrimSpace(from) + " -> " + strings.TrimSpace(to)
	}
	return name
}
