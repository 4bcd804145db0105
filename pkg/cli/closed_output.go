package cli

import (
	"errors"
	"slices"

	"github.com/numastash/numastash/pkg/internal/pipeline"
)

var errClosedOutput = errors.New("standard output is closed, so events would be checkpointed and written nowhere; to discard them, redirect it with >/dev/null")

func namesStore(variables map[string]string) bool {
	return variables["STATE_URL"] != "" && variables["STATE_URL"] != "none"
}

func keepsState(p *pipeline.Pipeline, stateDir string) bool {
	return stateDir != "" || slices.ContainsFunc(p.Containers(), func(c *pipeline.Container) bool { return namesStore(c.Environment()) })
}

func printsEvents(p *pipeline.Pipeline) bool {
	for _, v := range p.Vertices {
		if v.Sink == nil {
			continue
		}
		for _, destination := range v.Sink.Destinations {
			if destination.Log != nil {
				return true
			}
		}
	}
	return slices.ContainsFunc(p.Containers(), func(c *pipeline.Container) bool { return c.Node != nil && c.Node.Name == "stdout" })
}
