package cli

import (
	"os"
	"slices"

	"github.com/numastash/numastash/pkg/console"
	"github.com/numastash/numastash/pkg/pipeline"
)

// warnIfOutputClosed cannot refuse, since many programs discard a child's output in a way that looks the same.
func (a *app) warnIfOutputClosed() {
	if console.MayBeClosed(os.Stdout) {
		a.log.Warn("standard output is closed or /dev/null, so the events that are printed are checkpointed and discarded")
	}
}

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
