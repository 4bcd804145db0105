package node

import (
	"cmp"
	"sync"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/state"
)

// Kind says which contract a node fulfils.
type Kind string

// The four kinds of node, and the parts that nodes use.
const (
	KindSource  Kind = "source"
	KindFilter  Kind = "filter"
	KindReducer Kind = "reducer"
	KindSink    Kind = "sink"
	KindDecoder Kind = "decoder" // a source's codec
	KindEncoder Kind = "encoder" // a sink's codec
	KindStore   Kind = "store"   // a scheme of STATE_URL
)

// Info is what a node says of itself.
type Info struct {
	Name    string // the subcommand, and the prefix of the node's variables
	Summary string // one sentence
	// Logstash says how import makes the node from Logstash's plugins.
	Logstash []logstash.Import

	// FailureTag is the tag for an event that the node fails on. A filter's default is _<name>failure,
	// a reducer's [ReduceFailure].
	FailureTag string
	// TimeoutTag is what a parser gives by default, in place of that tag, when it runs out of time.
	TimeoutTag string
	// WholePayload marks a filter or reducer that works on the payload itself, whatever it is.
	// Tags never turn a payload that is not an object into one.
	WholePayload bool
	// Parses marks a filter or decoder that may make fields from text. Its failures are recorded: see [RecordUnparsed].
	Parses bool
	// MayMask marks a filter that some settings make one that [FilterTraits].Masks. The dead letters of earlier vertices are led through its vertex, to be sealed.
	MayMask bool
	// Codec is a source's default codec. The default is raw.
	Codec string
	// Batch marks a source that ends by default. See also [SourceTraits].
	Batch bool
	// OwnTimes marks a source whose event times are its records' own, and so may be out of order.
	OwnTimes bool
	// ReadsStdin marks a source that can read its input only once.
	ReadsStdin bool
	// Listens marks a source that waits for senders, as those on kit/listen do. It has no end, and all its replicas work.
	Listens bool
	// PacedByAcks marks a source whose upstream holds back further messages until earlier ones are acknowledged.
	PacedByAcks bool
	// Interpreter is the target of the Dockerfile whose image the node needs, if the default one will not do.
	Interpreter string
	// OneReplica marks a filter that remembers events, and so gives other results where replicas share them.
	OneReplica bool
	// NewContainer is set for an encoder whose layout has a container. It returns an empty one, for a journal's JSON to fill.
	NewContainer func() codec.Container
}

// Definition is a node in a catalog.
type Definition struct {
	Info
	Kind Kind

	options    func() []config.Option
	newSource  func(*config.Scope, *Setup) Source
	newFilter  func(*config.Scope, *Setup) Filter
	newReducer func(*config.Scope, *Setup) Reducer
	newSink    func(*config.Scope, *Setup) Sink
	newDecoder func(*config.Scope, *Setup) codec.Format
	newEncoder func(*config.Scope, *Setup) *codec.Encoder
	newStore   func(*config.Scope, *Setup) state.Opener
}

// Options describes the node's own settings. They are read only on request, since each process would pay for all nodes at start-up.
func (d *Definition) Options() []config.Option {
	return d.options()
}

// Constructor makes a node from its settings. It attributes errors to options with [config.Wrong], and
// joins several errors so that users see all at once.
type Constructor[Settings, Node any] func(Settings, *Setup) (Node, error)

// DefineSource defines a source.
func DefineSource[Settings any](info Info, build Constructor[Settings, Source]) *Definition {
	info.Codec = cmp.Or(info.Codec, rawCodec)
	return &Definition{Info: info, Kind: KindSource, options: sync.OnceValue(config.OptionsOf[Settings]), newSource: build.inScope}
}

// DefineFilter defines a filter.
func DefineFilter[Settings any](info Info, build Constructor[Settings, Filter]) *Definition {
	if info.FailureTag == "" {
		info.FailureTag = "_" + info.Name + "failure"
	}
	return &Definition{Info: info, Kind: KindFilter, options: sync.OnceValue(config.OptionsOf[Settings]), newFilter: build.inScope}
}

// DefineReducer defines a reducer.
func DefineReducer[Settings any](info Info, build Constructor[Settings, Reducer]) *Definition {
	info.FailureTag = cmp.Or(info.FailureTag, ReduceFailure)
	return &Definition{Info: info, Kind: KindReducer, options: sync.OnceValue(config.OptionsOf[Settings]), newReducer: build.inScope}
}

// DefineSink defines a sink.
func DefineSink[Settings any](info Info, build Constructor[Settings, Sink]) *Definition {
	return &Definition{Info: info, Kind: KindSink, options: sync.OnceValue(config.OptionsOf[Settings]), newSink: build.inScope}
}

// DefineDecoder defines a codec for sources. Its options take the prefix of the source that uses it.
func DefineDecoder[Settings any](info Info, build Constructor[Settings, codec.Format]) *Definition {
	return &Definition{Info: info, Kind: KindDecoder, options: sync.OnceValue(config.OptionsOf[Settings]), newDecoder: build.inScope}
}

// DefineEncoder defines a codec for sinks. Its options take the prefix of the sink that uses it.
func DefineEncoder[Settings any](info Info, build Constructor[Settings, *codec.Encoder]) *Definition {
	return &Definition{Info: info, Kind: KindEncoder, options: sync.OnceValue(config.OptionsOf[Settings]), newEncoder: build.inScope}
}

// DefineStore defines the state store for the scheme of its name. Its options take the prefix STATE_.
func DefineStore[Settings any](info Info, build Constructor[Settings, state.Opener]) *Definition {
	return &Definition{Info: info, Kind: KindStore, options: sync.OnceValue(config.OptionsOf[Settings]), newStore: build.inScope}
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
	return manage(&own, built)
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
	case KindFilter:
		return config.OptionsOf[filterSettings]()
	default:
		return nil
	}
}
