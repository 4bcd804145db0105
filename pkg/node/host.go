package node

import (
	"cmp"
	"errors"
	"io"
	"log/slog"
	"strconv"
	"time"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
)

// Link is what a node's output goes into, which decides how large a message may be.
type Link uint8

// The links.
const (
	Pipe   Link = iota // --local: no limit
	Socket             // a MonoVertex: gRPC's limit
	Buffer             // a Pipeline: the buffer's limit too
)

// MaxSocketBytes is what one gRPC message may hold, less room for its framing.
const MaxSocketBytes = 63 << 20

// Host is the container in which a node runs. Only Variables must be set.
type Host struct {
	Variables *config.Variables
	Catalog   Catalog
	Log       *slog.Logger
	Metrics   Metrics
	Tracer    Tracer
	Stdin     io.Reader
	Stdout    io.Writer // takes each Write whole

	Vertex string
	Link   Link
	// Secondary marks a fallback or onSuccess sink, which has none of either itself.
	Secondary bool
	// InCluster marks a pod, which may be restarted at any time.
	InCluster bool
	// Checking marks a node that is made only to check its settings, and gets no event.
	Checking bool
	// UsesPath, if set, is told of each [Setup.UsesPath].
	UsesPath func(path string)
	// GiveUpAfter is how long a filter waits for its server before the run ends; 0 is without end.
	GiveUpAfter time.Duration
}

// Tracer is told what happens to an event. It is given one event at a time.
type Tracer interface {
	// Step is called before a filter, or a step inside it, and done after.
	Step(id string, e *event.Event) (done func())
	// Note says more of the step that is under way.
	Note(text string)
	// Failed says why that step has failed.
	Failed(reason string)
}

// Setup is what a node may ask of its host.
type Setup struct {
	// Log hides the container's secrets.
	Log *slog.Logger
	// Tracer is nil unless someone is watching.
	Tracer  Tracer
	Limits  event.Limits
	Now     func() time.Time
	Stdin   io.Reader
	Stdout  io.Writer
	Catalog Catalog
	// MaxRecordBytes bounds what a node reads into memory as one piece.
	MaxRecordBytes int
	Place          Place
	// InCluster marks a pod, which may be restarted at any time.
	InCluster bool
	// Destination tells an encoder what its sink does with the events.
	Destination codec.Destination

	host    *Host
	scope   *config.Scope
	store   *storeAccess
	general General
	// variables are the container's VAR_name, by name.
	variables map[string]string
}

// Place is where a node runs. Outside a pipeline, its pipeline is "local" and its vertex its own name.
type Place struct {
	Namespace, Pipeline, Vertex string
	Replica                     int
	alone                       bool
}

func (h *Host) place(node string) Place {
	get := func(name string) string { return h.Variables.Get("NUMAFLOW_" + name) }
	role := get("UD_CONTAINER_TYPE")
	if get("MONO_VERTEX_NAME") != "" {
		node = cmp.Or(map[string]string{"udsource": "source", "transformer": "source", "udf": "udf"}[role], "sink")
	}
	place := Place{
		Namespace: cmp.Or(get("NAMESPACE"), "default"), Pipeline: cmp.Or(get("PIPELINE_NAME"), get("MONO_VERTEX_NAME"), "local"),
		Vertex: cmp.Or(get("VERTEX_NAME"), node) + map[string]string{"fb-udsink": ".fallback", "ons-udsink": ".onSuccess"}[role],
	}
	place.alone = get("VERTEX_NAME") == "" && get("MONO_VERTEX_NAME") == ""
	place.Replica, _ = strconv.Atoi(get("REPLICA")) // a lone process is the first
	return place
}

// Checking reports whether the node is made only to check its settings, and gets no event.
func (s *Setup) Checking() bool {
	return s.host.Checking
}

// UsesPath says that the node reads or writes files at a path, glob or template. validate asks for a volume there.
func (s *Setup) UsesPath(path string) {
	if s.host.UsesPath != nil {
		s.host.UsesPath(path)
	}
}

// Name returns the variable of one of the node's options.
func (s *Setup) Name(option string) string {
	return s.scope.Name(option)
}

// Given reports whether the user has set one of the node's options.
func (s *Setup) Given(option string) bool {
	return s.scope.Given(option)
}

// Variables returns the container's variables, for settings that other programs define, such as AWS_REGION.
func (s *Setup) Variables() *config.Variables {
	return s.host.Variables
}

// Secret returns a variable of the container, or the file that <name>_FILE names.
// Its value is hidden in logs and failure reasons.
func (s *Setup) Secret(name string) (string, error) {
	return s.host.Variables.Secret(name)
}

// Expand replaces ${NAME} in a text, as a chain does in its steps' options.
func (s *Setup) Expand(text string) (string, error) {
	return s.host.Variables.Expand(text)
}

// build makes a node from the options in a scope, and returns every wrong setting at once.
func build[Built any](h *Host, d *Definition, scope *config.Scope, assemble func(*Setup) Built) (Built, error) {
	setup, err := h.newSetup(d)
	built := assemble(setup)
	return built, errors.Join(scope.Close(), setup.store.err, err)
}

func (h *Host) newSetup(d *Definition) (*Setup, error) {
	general, err := LoadGeneral(h.Variables)
	log := cmp.Or(h.Log, slog.New(slog.DiscardHandler))
	if h.Vertex != "" {
		log = log.With("vertex", h.Vertex)
	}
	return &Setup{
		Log:    slog.New(redactingHandler{Handler: log.Handler(), variables: h.Variables}),
		Limits: general.Limits(), Now: general.Now.Now, MaxRecordBytes: general.MaxRecordBytes,
		Tracer: h.Tracer, Stdin: h.Stdin, Stdout: h.Stdout, Catalog: h.Catalog, Place: h.place(d.Name), InCluster: h.InCluster,
		host: h, general: general, store: &storeAccess{}, variables: h.Variables.Under(event.VariablePrefix),
	}, err
}

func (s *Setup) newEvent() *event.Event {
	e := event.New(s.Limits)
	e.UseVariables(s.variables)
	e.OnDottedName(func(name, nested event.Ref) {
		s.Log.Warn("a dot is part of a field's name, so a nested field was not found", "name", name.String(), "write", nested.String())
	})
	return e
}

// messageLimit is the size above which an output leaves as parts; 0 for none.
func (s *Setup) messageLimit() int {
	switch s.host.Link {
	case Buffer:
		return min(s.general.MaxMessageBytes, MaxSocketBytes)
	case Socket:
		return MaxSocketBytes
	default:
		return 0
	}
}
