package node

import (
	"io"
	"log/slog"
	"time"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
)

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
	// Traits is for the constructor to fill in.
	Traits *Traits

	host      *Host
	scope     *config.Scope
	step      string // the id of a chain's step
	lifecycle *lifecycle
	store     *storeAccess
	general   General
	// counters are filled in after the constructor, when the node's id is known.
	counters *Counters
	backlog  func() Backlog // of a source
	// variables are the container's VAR_name, by name.
	variables map[string]string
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

// Variables returns the container's variables: for secrets, and for settings that other programs define, such as AWS_REGION.
func (s *Setup) Variables() *config.Variables {
	return s.host.Variables
}

// Shared returns what the steps of a vertex share under a key, which should be of a type of the caller's own.
// The first step that asks makes it.
func Shared[Key comparable, Value any](s *Setup, key Key, create func() (Value, error)) (Value, error) {
	if made, exists := s.lifecycle.shared[key].(Value); exists {
		return made, nil
	}
	made, err := create()
	if err == nil {
		s.lifecycle.shared[key] = made
	}
	return made, err
}

func (s *Setup) newEvent() *event.Event {
	e := event.New(s.Limits)
	e.UseVariables(s.variables)
	e.UseClock(s.Now)
	e.OnDottedName(func(name, nested event.Ref) {
		s.Log.Warn("a dot is part of a field's name, so a nested field was not found", "name", name.String(), "write", nested.String())
	})
	return e
}

// messageLimit is the size above which an output leaves as parts; 0 for none.
func (s *Setup) messageLimit() int {
	switch s.host.Link {
	case Buffer:
		return s.general.BufferLimit()
	case Socket:
		return MaxSocketBytes
	default:
		return 0
	}
}
