package schema

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/internal/pipeline/short"
	"github.com/numastash/numastash/pkg/node"
)

const (
	// stepsType is what the chain filter calls the items of its list.
	stepsType = "steps"
	// These name definitions. In then and else, one step may stand for a list.
	oneStep, someSteps, destination = "step", "steps", "destination"
)

type builder struct {
	catalog     node.Catalog
	definitions map[string]*schema
}

// Pipeline returns the schema of the short form, with the nodes of a catalog.
func Pipeline(catalog node.Catalog) []byte {
	b := &builder{catalog: catalog, definitions: map[string]*schema{}}
	b.share(someSteps, anyOf(arrayOf(ref(oneStep)), b.share(oneStep, b.step())))
	b.share(destination, b.destination())
	root := object(ofKeys(short.TopKeys, map[string]*schema{
		"name":         text().orNull(),
		"sources":      mapOf(b.part(node.KindSource)),
		short.Steps:    arrayOf(ref(oneStep)).orNull(),
		"stages":       mapOf(b.part(node.KindReducer, node.KindFilter)).orNull(),
		"sinks":        mapOf(b.part(node.KindSink)),
		short.Failures: {AllOf: []*schema{ref(destination)}},
		"env":          mapOf(text().orNull()).orNull(),
		"image":        text().orNull(),
		"shape":        {Enum: []json.RawMessage{marshal(short.MonoVertex), marshal(short.Pipeline)}},
		"volumes":      mapOf(&schema{Type: []string{"object"}}).orNull(),
	}))
	root.Required, root.Definitions = []string{"sources", "sinks"}, b.definitions
	return root.document("A numastash pipeline")
}

// share makes a definition, and returns a reference to it.
func (b *builder) share(name string, s *schema) *schema {
	b.definitions[name] = s
	return ref(name)
}

// ofKeys lets a key without a shape take anything.
func ofKeys(keys []short.Key, shapes map[string]*schema) map[string]*schema {
	properties := map[string]*schema{}
	for _, key := range keys {
		properties[key.Name] = cmp.Or(shapes[key.Name], &schema{}).described(key.Description)
	}
	return properties
}

// part is a source, stage or sink. It holds a node of the first kind, and the keys of all the kinds.
func (b *builder) part(kinds ...node.Kind) *schema {
	keys := slices.DeleteFunc(slices.Clone(short.PartKeys), func(key short.Key) bool {
		return !slices.ContainsFunc(key.Kinds, func(kind node.Kind) bool { return slices.Contains(kinds, kind) })
	})
	s := object(ofKeys(keys, partShapes()))
	s.MinProperties = 1
	for _, d := range b.catalog.All(kinds[0]) {
		s.Properties[d.Name] = b.share(string(d.Kind)+"-"+d.Name, b.ofNode(d))
	}
	if kinds[0] != node.KindReducer {
		s.Properties[short.BuiltIn] = &schema{Type: []string{"object"}, Description: "One that Numaflow has built in, with Numaflow's options."}
	}
	return s
}

func partShapes() map[string]*schema {
	window := object(map[string]*schema{
		"length":  duration("").described("How long a window is."),
		"slide":   duration("").described("How often a sliding window starts."),
		"timeout": duration("").described("The pause that ends a session."),
	})
	return map[string]*schema{
		"from":      anyOf(text(), arrayOf(text()), mapOf(text().orNull())).orNull(),
		"if":        text().orNull(),
		short.Steps: arrayOf(ref(oneStep)).orNull(),
		"window":    anyOf(duration(""), window),
		"by":        ofType(config.TypeOf[config.List[string]]()).orNull(),
		"max_delay": duration("").orNull(),
		"fallback":  {AllOf: []*schema{ref(destination)}}, // beside a bare $ref, a description counts for nothing
		"state":     spelt("an s3:// URL or none", "s3://.*|none", "string").orNull(),
		"service":   text().orNull(),
		"replicas":  ofType(config.TypeOf[int]()).orNull(),
		"image":     text().orNull(),
	}
}

// destination is a sink that gets what others hand to it.
func (b *builder) destination() *schema {
	s := b.part(node.KindSink)
	for _, key := range []string{"from", "if", "fallback"} {
		delete(s.Properties, key)
	}
	return s
}

// step is one filter, or a branch. The key if is a branch's condition, or the filter of that name.
func (b *builder) step() *schema {
	s := object(map[string]*schema{})
	for _, d := range b.catalog.All(node.KindFilter) {
		s.Properties[d.Name] = b.ofNode(d)
	}
	s.Properties["if"] = &schema{
		Description: "A condition, which chooses between then and else. With a map of options, this is the filter if.",
		If:          text(), Else: s.Properties["if"],
	}
	s.Properties["then"] = anyOf(ref(someSteps)).described("The steps for an event that meets the condition.")
	s.Properties["else"] = anyOf(ref(someSteps)).described("The steps for any other event.")
	s.Dependencies = map[string]*schema{"then": {Required: []string{"if"}}, "else": {Required: []string{"then"}}}
	s.If = &schema{Required: []string{"if"}, Properties: map[string]*schema{"if": text()}}
	s.Then = object(map[string]*schema{"if": {}, "then": {}, "else": {}})
	s.Then.Required = []string{"then"}
	s.Else = &schema{MinProperties: 1, MaxProperties: 1}
	return s
}
