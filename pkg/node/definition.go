package node

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/lang/logstash"
)

// Kind says which contract a node fulfils.
type Kind string

// The kinds of node.
const (
	KindSource  Kind = "source"
	KindFilter  Kind = "filter"
	KindReducer Kind = "reducer"
	KindSink    Kind = "sink"
)

// Info is what a node says of itself.
type Info struct {
	Name    string // the subcommand, and the prefix of the node's variables
	Summary string // one sentence
	Doc     string // Markdown for the reference page, below the options
	// Logstash says how import makes the node from Logstash's plugins.
	Logstash []logstash.Import

	// FailureTag is the tag for an event that the node fails on. A filter's default is _<name>failure,
	// a reducer's [ReduceFailure].
	FailureTag string
	// WholePayload marks a filter or reducer that works on the payload itself, whatever it is.
	// Tags never turn a payload that is not an object into one.
	WholePayload bool
	// Parses marks a filter that may make fields from text. Its failures are recorded: see [RecordUnparsed].
	Parses bool
	// Codec is a source's default codec. The default is raw.
	Codec string
	// Batch marks a source that ends by default. See also [Bounded].
	Batch bool
	// OwnTimes marks a source whose event times are its records' own, and so may be out of order.
	OwnTimes bool
	// ReadsStdin marks a source that can read its input only once.
	ReadsStdin bool
	// PacedByAcks marks a source whose origin holds back further messages until earlier ones are acknowledged.
	PacedByAcks bool
}

// Definition is a node in a catalog.
type Definition struct {
	Info
	Kind    Kind
	Options []config.Option

	newSource  func(*config.Scope, *Setup) Source
	newFilter  func(*config.Scope, *Setup) Filter
	newReducer func(*config.Scope, *Setup) Reducer
	newSink    func(*config.Scope, *Setup) Sink
}

// Constructor makes a node from its settings. It blames options with [config.Wrong], and
// joins several errors so that users see all at once.
type Constructor[Settings, Node any] func(Settings, *Setup) (Node, error)

// DefineSource defines a source.
func DefineSource[Settings any](info Info, build Constructor[Settings, Source]) *Definition {
	info.Codec = cmp.Or(info.Codec, "raw")
	return &Definition{Info: info, Kind: KindSource, Options: config.OptionsOf[Settings](), newSource: build.inScope}
}

// DefineFilter defines a filter.
func DefineFilter[Settings any](info Info, build Constructor[Settings, Filter]) *Definition {
	if info.FailureTag == "" {
		info.FailureTag = "_" + info.Name + "failure"
	}
	return &Definition{Info: info, Kind: KindFilter, Options: config.OptionsOf[Settings](), newFilter: build.inScope}
}

// DefineReducer defines a reducer.
func DefineReducer[Settings any](info Info, build Constructor[Settings, Reducer]) *Definition {
	info.FailureTag = cmp.Or(info.FailureTag, ReduceFailure)
	return &Definition{Info: info, Kind: KindReducer, Options: config.OptionsOf[Settings](), newReducer: build.inScope}
}

// DefineSink defines a sink.
func DefineSink[Settings any](info Info, build Constructor[Settings, Sink]) *Definition {
	return &Definition{Info: info, Kind: KindSink, Options: config.OptionsOf[Settings](), newSink: build.inScope}
}

// inScope runs the constructor even after wrong options, so that its own findings are named with them.
func (build Constructor[Settings, Node]) inScope(scope *config.Scope, setup *Setup) (built Node) {
	settings := config.Load[Settings](scope)
	if scope.HasProblems() {
		defer func() { _ = recover() }() // it may count on a required option that is missing
	}
	own := *setup
	own.scope = scope
	built, err := build(settings, &own)
	scope.Report(err)
	return built
}

// CommonOptions returns the options that every node of a kind has.
func CommonOptions(kind Kind) []config.Option {
	switch kind {
	case KindSource:
		return config.OptionsOf[sourceSettings]()
	case KindReducer:
		return append(config.OptionsOf[reducerSettings](), config.OptionsOf[filterSettings]()...)
	case KindSink:
		return config.OptionsOf[sinkSettings]()
	default:
		return config.OptionsOf[filterSettings]()
	}
}

// Catalog is the nodes that a binary holds.
type Catalog []*Definition

// Names lists the nodes of a kind.
func (c Catalog) Names(kind Kind) []string {
	var names []string
	for _, definition := range c {
		if definition.Kind == kind {
			names = append(names, definition.Name)
		}
	}
	slices.Sort(names)
	return names
}

// Find looks a node up. Of two with one name, the later stands.
func (c Catalog) Find(kind Kind, name string) (*Definition, error) {
	for _, definition := range slices.Backward(c) {
		if definition.Kind == kind && definition.Name == name {
			return definition, nil
		}
	}
	names := c.Names(kind)
	if suggestion := config.Suggest(name, names); suggestion != "" {
		return nil, fmt.Errorf("there is no %s %q%s", kind, name, suggestion)
	}
	return nil, fmt.Errorf("there is no %s %q; there are: %s", kind, name, strings.Join(names, ", "))
}
