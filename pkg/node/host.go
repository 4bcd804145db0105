package node

import (
	"cmp"
	"errors"
	"io"
	"log/slog"
	"strconv"
	"time"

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
	Failures  Failures
	Tracer    Tracer
	Stubs     Stubs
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
	// NoteLater is Note for lines that take long to make. They are made only if somebody reads them.
	NoteLater(lines func() []string)
	// Failed says why that step has failed.
	Failed(reason string)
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
		Tracer: h.Tracer, Stdin: h.Stdin, Stdout: h.Stdout, Catalog: h.Catalog, Place: h.place(d.Name, general), InCluster: h.InCluster,
		host: h, general: general, counters: new(Counters), store: &storeAccess{}, lifecycle: &lifecycle{shared: map[any]any{}}, Traits: &Traits{}, variables: h.Variables.Under(event.VariablePrefix),
	}, err
}

// Place is where a node runs. Outside a pipeline, its pipeline is "local" and its vertex its own name.
type Place struct {
	Namespace, Pipeline, Vertex string
	Replica                     int
	alone                       bool
}

func (h *Host) place(node string, general General) Place {
	get := func(name string) string { return h.Variables.Get("NUMAFLOW_" + name) }
	monoVertex, vertex, role := get("MONO_VERTEX_NAME"), get("VERTEX_NAME"), get("UD_CONTAINER_TYPE")
	if monoVertex != "" {
		node = cmp.Or(monoVertexParts[role], "sink")
	}
	place := Place{
		Namespace: cmp.Or(get("NAMESPACE"), "default"),
		Pipeline:  cmp.Or(get("PIPELINE_NAME"), monoVertex, "local"),
		Vertex:    cmp.Or(general.Vertex, vertex, node) + secondarySinkSuffixes[role],
		alone:     vertex == "" && monoVertex == "",
	}
	place.Replica, _ = strconv.Atoi(get("REPLICA")) // a lone process is the first
	return place
}

// By Numaflow's type of container.
var (
	monoVertexParts       = map[string]string{"udsource": "source", "transformer": "source", "udf": "udf"}
	secondarySinkSuffixes = map[string]string{"fb-udsink": ".fallback", "ons-udsink": ".onSuccess"}
)
