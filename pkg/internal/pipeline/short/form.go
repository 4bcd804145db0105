// Package short reads the short form of a pipeline, and compiles it into Numaflow's resources.
// Every node of those keeps the line that it comes from, so that later checks speak of the user's own file.
package short

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
	y "github.com/numastash/numastash/pkg/internal/sys/yamltree"
	"github.com/numastash/numastash/pkg/node"
)

// Key is one that the short form has beside the names of nodes.
type Key struct {
	Name, Description string
	// Kinds are those of the nodes beside which it may stand. A filter means a stage that has steps.
	Kinds []node.Kind
}

var (
	ends    = []node.Kind{node.KindSource, node.KindSink}
	readers = []node.Kind{node.KindFilter, node.KindReducer, node.KindSink}
	anyKind = append([]node.Kind{node.KindSource}, readers...)
	windows = []node.Kind{node.KindReducer}
)

// TopKeys are those of the document.
var TopKeys = []Key{
	{Name: "name", Description: "The pipeline's name. The default is the file's."},
	{Name: "sources", Description: "Where events come from, by name."},
	{Name: "steps", Description: "The filters that the events of all sources go through."},
	{Name: "stages", Description: "Further chains and reducers, by name."},
	{Name: "sinks", Description: "Where events go, by name."},
	{Name: "failures", Description: "The sink for dead letters. Without it, a failed event goes on with its tags."},
	{Name: "env", Description: "Variables for every node."},
	{Name: "image", Description: "The image that a cluster runs."},
	{Name: "shape", Description: "What render writes: monovertex, or pipeline for a vertex for each part. The default is the cheapest that fits."},
	{Name: "volumes", Description: "Kubernetes volumes, by the folders at which they are mounted."},
}

var logstashKeys = map[string]string{"input": "sources", "filter": Steps, "output": "sinks"}

// PartKeys are those of a source, stage or sink.
var PartKeys = []Key{
	{"from", "The sources and stages that it reads: a name, a list, or a map of names to conditions. The default is steps.", readers},
	{"if", "The condition that an event must meet to get here.", readers},
	{"steps", "Filters, in order.", []node.Kind{node.KindSource, node.KindFilter}},
	{"window", "A length such as 1h, a length and a slide, or the timeout of a session.", windows},
	{"by", "Fields whose values each get windows of their own.", windows},
	{"max_delay", "How far out of order events may come. The default is 1m.", windows},
	{"fallback", "Another sink, which gets the events that this one rejects.", []node.Kind{node.KindSink}},
	{"state", "An s3:// URL for its checkpoint or journal, or none.", ends},
	{"service", "The name of a listener's Service.", []node.Kind{node.KindSource}},
	{"replicas", "A fixed number of pods.", anyKind},
	{"image", "Another image than the pipeline's.", anyKind},
}

const (
	// BuiltIn stands in the place of a node for one of Numaflow's own sources and sinks.
	BuiltIn = "numaflow"
	// Steps is a key, and the name of the vertex that it makes.
	Steps = "steps"
	// Failures is so too.
	Failures = "failures"
)

// Form is a pipeline in the short form.
type Form struct {
	Name    string
	file    string
	line    int
	catalog node.Catalog
	keys    map[string]*yaml.Node
	// failures may be nil.
	sources, stages, sinks []*part
	failures               *part
	errs                   []error
}

// part is a source, a stage or a sink.
type part struct {
	name, comment string
	line          int
	kind          node.Kind
	// definition is nil for a stage of steps, and for a built-in.
	definition *node.Definition
	options    *yaml.Node
	keys       map[string]*yaml.Node
	fallback   *part
}

// Error is a mistake at a line.
type Error struct {
	At      config.Position
	Message string
}

func (e *Error) Error() string {
	return e.At.String() + ": " + e.Message
}

// Is reports whether a document is meant to be in the short form.
func Is(root *yaml.Node) bool {
	var keys []string
	if root.Kind == yaml.MappingNode {
		for key := range config.Entries(root) {
			keys = append(keys, key.Value)
		}
	}
	isOurs := func(key string) bool { return key == "sources" || key == "sinks" || key == Steps }
	return slices.ContainsFunc(keys, isOurs) && !slices.Contains(keys, "kind")
}

// Read checks a document's structure. The options of its nodes are checked once it is compiled. Each part of the error is an [*Error].
func Read(root *yaml.Node, file string, catalog node.Catalog) (*Form, error) {
	root = y.Copy(root)
	f := &Form{file: file, line: root.Line, catalog: catalog, keys: map[string]*yaml.Node{}}
	names := namesOf(TopKeys)
	for key, value := range f.entries(root, "a pipeline") {
		hint := config.Suggest(key.Value, names)
		if ours, ok := logstashKeys[strings.TrimSuffix(key.Value, "s")]; ok {
			hint = "; here that is called " + ours
		}
		f.require(slices.Contains(names, key.Value), key.Line, "unknown key %q%s", key.Value, hint)
		f.keys[key.Value] = value
	}
	base := filepath.Base(file)
	f.Name = cmp.Or(f.text(f.keys, "name"), Label(strings.TrimSuffix(base, filepath.Ext(base)), MaxNameLength), "pipeline")
	f.sources = f.readParts("sources", node.KindSource)
	f.stages = f.readParts("stages", node.KindReducer)
	f.sinks = f.readParts("sinks", node.KindSink)
	if failures := f.keys[Failures]; failures != nil {
		f.failures = f.readDestination(Failures, failures)
	}
	f.require(f.sources != nil, f.line, "a pipeline needs sources, such as sources: {lines: {stdin: {}}}")
	f.require(f.sinks != nil, f.line, "a pipeline needs sinks, such as sinks: {screen: {stdout: {}}}")
	return f, errors.Join(f.errs...)
}

// MaxNameLength is that of a name which is made for a pipeline. With a vertex's name and Numaflow's suffixes, it fits into a DNS label.
const MaxNameLength = 22

// Label makes a name that Kubernetes takes. It is "" for a text without a letter.
func Label(text string, length int) string {
	label := strings.TrimLeft(regexp.MustCompile(`[^a-z0-9]+`).ReplaceAllString(strings.ToLower(text), "-"), "-0123456789")
	return strings.TrimRight(label[:min(len(label), length)], "-")
}

func namesOf(keys []Key) (names []string) {
	for _, key := range keys {
		names = append(names, key.Name)
	}
	return names
}

func (f *Form) require(holds bool, line int, format string, args ...any) bool {
	if !holds {
		f.errs = append(f.errs, &Error{config.Position{File: f.file, Line: line}, fmt.Sprintf(format, args...)})
	}
	return holds
}

// entries gives those of a mapping that may be absent or null, and reports anything else and repeated keys.
func (f *Form) entries(mapping *yaml.Node, what string) func(yield func(key, value *yaml.Node) bool) {
	return func(yield func(key, value *yaml.Node) bool) {
		if isNull(mapping) || !f.require(mapping.Kind == yaml.MappingNode, mapping.Line, "%s must be a map, such as {name: value}", what) {
			return
		}
		seen := map[string]bool{}
		for key, value := range config.Entries(mapping) {
			if f.require(!seen[key.Value], key.Line, "%s is given twice", key.Value) && !yield(key, value) {
				return
			}
			seen[key.Value] = true
		}
	}
}

func isNull(n *yaml.Node) bool {
	return n == nil || n.ShortTag() == "!!null"
}

// text returns the value of a key that takes one, or "".
func (f *Form) text(keys map[string]*yaml.Node, name string) string {
	return f.scalar(keys[name], name)
}

func (f *Form) scalar(value *yaml.Node, name string) string {
	if isNull(value) || !f.require(value.Kind == yaml.ScalarNode, value.Line, "%s takes one value, not a list or map: put it in quotes", name) {
		return ""
	}
	return value.Value
}

func (f *Form) readParts(section string, kind node.Kind) (parts []*part) {
	for key, value := range f.entries(f.keys[section], section) {
		p := f.readPart(key.Value, key.Line, value, kind)
		p.comment = key.HeadComment
		parts = append(parts, p)
	}
	return parts
}

// readDestination reads a sink that has nothing beside its node.
func (f *Form) readDestination(name string, body *yaml.Node) *part {
	p := f.readPart(name, body.Line, body, node.KindSink)
	for _, key := range []string{"from", "if", "fallback"} {
		f.require(p.keys[key] == nil, body.Line, "%s takes no %s", name, key)
	}
	return p
}

func (f *Form) readPart(name string, line int, body *yaml.Node, kind node.Kind) *part {
	p := &part{name: name, line: line, kind: kind, keys: map[string]*yaml.Node{}}
	errorsBefore := len(f.errs)
	for key, value := range f.entries(body, name) {
		if slices.Contains(namesOf(PartKeys), key.Value) {
			p.keys[key.Value] = value
		} else {
			f.readNode(p, key, value)
		}
	}
	if kind == node.KindReducer && p.options == nil && p.keys[Steps] != nil {
		p.kind = node.KindFilter
	} else if len(f.errs) == errorsBefore && !f.require(p.options != nil, line, "%s needs %s", name, examples[kind]) {
		return p
	}
	for _, key := range PartKeys {
		if value := p.keys[key.Name]; value != nil {
			f.require(slices.Contains(key.Kinds, p.kind), value.Line, "%s is not for a %s", key.Name, partNames[p.kind])
		}
	}
	if fallback := p.keys["fallback"]; fallback != nil {
		p.fallback = f.readDestination("fallback", fallback)
	}
	return p
}

var examples = map[node.Kind]string{
	node.KindSource:  "a source, as in {file: {path: app.log}}",
	node.KindReducer: "steps, or a window and a reducer, as in {window: 1m, aggregate: {fields: {n: count()}}}",
	node.KindSink:    "a sink, as in {stdout: {}}",
}

var partNames = map[node.Kind]string{node.KindSource: "source", node.KindFilter: "stage of steps", node.KindReducer: "reducer", node.KindSink: "sink"}

func (f *Form) readNode(p *part, key, options *yaml.Node) {
	definition, err := f.catalog.Find(p.kind, key.Value)
	if key.Value == BuiltIn && p.kind != node.KindReducer {
		definition, err = nil, nil
	}
	if p.options != nil && p.definition != nil {
		f.require(false, key.Line, "%s has the %s %s already, so %s must be indented below that%s", p.name, p.kind, p.definition.Name, key.Value, config.Suggest(key.Value, namesOf(PartKeys)))
		return
	}
	if f.require(err == nil, key.Line, "%s: there is no %s %q%s", p.name, p.kind, key.Value, config.Suggest(key.Value, append(f.catalog.Names(p.kind), namesOf(PartKeys)...))) {
		p.definition, p.options, p.line = definition, options, key.Line
	}
}
