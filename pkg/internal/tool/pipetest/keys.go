package pipetest

import (
	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
)

// key is one that a test file has in the map which describes a T. These tables serve both the reader and the schema.
type key[T any] struct {
	name, description string
	takes             config.Type
	read              func(f *File, into *T, value *yaml.Node)
}

var (
	aText    = config.TypeOf[string]()
	texts    = config.TypeOf[config.List[string]]()
	anything = config.TypeOf[config.Document]()
	anObject = config.TypeOf[config.Map[string, config.Document]]()
	byStep   = config.Type{Kind: config.KindMap, Key: &aText, Item: typeOf(stubKeys)}
	byPlace  = config.Type{Kind: config.KindMap, Key: &aText, Item: &config.Type{Kind: config.KindList, Item: typeOf(eventKeys)}}
)

var fileKeys = []key[File]{
	{"pipeline", "Another pipeline than the one beside this file, or a list of files with its Secrets.", texts,
		func(f, _ *File, n *yaml.Node) { f.pipelines = listOf(f, n, f.readPath) }},
	{"now", "The clock, in ISO 8601. The default is 2026-01-01T00:00:00Z.", aText,
		func(f, _ *File, n *yaml.Node) { f.readNow(n) }},
	{"set", "Variables, as --set gives them.", anObject,
		func(f, _ *File, n *yaml.Node) { f.entries(n, f.readOverride) }},
	{"stubs", "What stands in for some steps in all tests, by a step's id or its filter's name.", byStep,
		func(f, _ *File, n *yaml.Node) { f.stubs = f.readStubs(n) }},
	{"tests", "The tests.", config.Type{Kind: config.KindList, Item: typeOf(testKeys)},
		func(f, _ *File, n *yaml.Node) { f.tests = listOf(f, n, f.readTest) }},
}

var testKeys = []key[test]{
	{"name", "The test's name.", aText,
		func(f *File, t *test, n *yaml.Node) { t.name = f.text(n) }},
	{"at", "The vertex at which the events enter. The default is the only source.", aText,
		func(f *File, t *test, n *yaml.Node) { t.at = f.text(n) }},
	{"in", "The events that enter: texts, or JSON written as YAML.", anything,
		func(f *File, t *test, n *yaml.Node) { t.sample.Items = listOf(f, n, f.payload) }},
	{"metadata", "The @metadata of those events.", anObject,
		func(f *File, t *test, n *yaml.Node) { t.sample.Metadata = f.object(n) }},
	{"keys", "The Numaflow keys of those events.", texts,
		func(f *File, t *test, n *yaml.Node) { t.sample.Keys = listOf(f, n, f.text) }},
	{"headers", "The headers of those events.", anObject,
		func(f *File, t *test, n *yaml.Node) { t.sample.Headers = f.readTexts(n) }},
	{"stubs", "What stands in for some steps in this test, by a step's id or its filter's name.", byStep,
		func(f *File, t *test, n *yaml.Node) { t.stubs = f.readStubs(n) }},
	{"out", "For each vertex or edge, all the events that must come there, in order.", byPlace,
		func(f *File, t *test, n *yaml.Node) { t.out = f.readPlaces(n) }},
	{"never", "For each vertex or edge, events that must not come there.", byPlace,
		func(f *File, t *test, n *yaml.Node) { t.never = f.readPlaces(n) }},
}

var eventKeys = []key[matcher]{
	{"event", "The whole event.", anything,
		func(f *File, m *matcher, n *yaml.Node) { m.event = f.json(n) }},
	{"has", "Fields that the event has, with their values.", anObject,
		func(f *File, m *matcher, n *yaml.Node) { m.has = f.object(n) }},
	{"text", "The whole payload, as a text.", aText,
		func(f *File, m *matcher, n *yaml.Node) { m.text = new(f.text(n)) }},
	{"lacks", "Fields that the event does not have.", texts,
		func(f *File, m *matcher, n *yaml.Node) { m.lacks = listOf(f, n, f.text) }},
	{"tags", "The event's Numaflow tags.", texts,
		func(f *File, m *matcher, n *yaml.Node) { m.tags = listOf(f, n, f.text) }},
	{"keys", "The event's Numaflow keys.", texts,
		func(f *File, m *matcher, n *yaml.Node) { m.keys = listOf(f, n, f.text) }},
	{"writes", "What the sink would write: its text, and what its templates come to, such as path, index or topic.", anObject,
		func(f *File, m *matcher, n *yaml.Node) { m.writes = f.readTexts(n) }},
	{"rejected", "A part of the reason for which the sink would reject the event.", aText,
		func(f *File, m *matcher, n *yaml.Node) { m.rejected = new(f.text(n)) }},
}

var stubKeys = []key[node.Stub]{
	{"set", "The fields that the step sets.", anObject,
		func(f *File, s *node.Stub, n *yaml.Node) { s.Fields = f.readStubFields(n) }},
	{"fail", "The reason for which the step fails.", aText,
		func(f *File, s *node.Stub, n *yaml.Node) { s.Failure = f.readStubFailure(n) }},
}

// FileType describes what a test file holds.
func FileType() config.Type {
	return *typeOf(fileKeys)
}

func typeOf[T any](keys []key[T]) *config.Type {
	t := &config.Type{Kind: config.KindStruct}
	for _, k := range keys {
		t.Fields = append(t.Fields, config.Option{Name: k.name, Description: k.description, Type: k.takes})
	}
	return t
}
