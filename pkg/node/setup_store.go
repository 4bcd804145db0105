package node

import (
	"context"
	"errors"
	"fmt"
	"path"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/state"
)

// storeAccess is a node's use of STATE_URL. Only a node that asks for the store reads those settings.
type storeAccess struct {
	state.Store
	settings state.Settings
	asked    bool
	err      error
}

// State returns the vertex's own part of the store that STATE_URL names, or nil if there is none.
func (s *Setup) State() state.Store {
	return s.StateFor("")
}

// StateFor is [Setup.State] for a sink, and comes before it. Outside a pipeline no vertex's name tells
// two sinks apart, so their destinations do.
func (s *Setup) StateFor(destination string) state.Store {
	if !s.Place.alone {
		destination = ""
	}
	if access := s.store; !access.asked {
		scope := s.host.Variables.Scope("state")
		access.asked, access.settings = true, config.Load[state.Settings](scope)
		openers := map[string]state.Opener{}
		for _, d := range s.Catalog.All(KindStore) { // also those not in use, since run --state replaces the URL alone
			openers[d.Name] = d.newStore(scope, s)
		}
		store, err := access.settings.Open(openers, path.Join(s.Place.Namespace, s.Place.Pipeline, s.Place.Vertex, destination))
		scope.Report(err)
		access.Store, access.err = store, scope.Close()
	}
	return s.store.Store
}

func (a *storeAccess) url() string {
	if a.Store == nil {
		return ""
	}
	return a.settings.URL
}

func (a *storeAccess) connect(ctx context.Context, node Connector) error {
	var errs []error
	if node != nil {
		errs = append(errs, node.Connect(ctx))
	}
	if a.Store != nil {
		if _, err := a.List(ctx, "journal"); err != nil {
			errs = append(errs, fmt.Errorf("STATE_URL: %w", err))
		}
	}
	return errors.Join(errs...)
}
