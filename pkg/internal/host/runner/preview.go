package runner

import (
	"fmt"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/node"
)

// Previews tells what the sinks of a dry run would do with events. It starts none of them.
type Previews struct {
	writers map[string]*node.Writer
	errs    map[string]error
}

// Outcome is what a sink would do with one event.
type Outcome struct {
	Writes node.Preview
	// Unknown, if set, says why that cannot be told.
	Unknown error
	// Rejection is the reason, if it would reject the event. Passed then goes to its further sink, and is nil if it would block.
	Rejection string
	Passed    *event.Message
}

// NewPreviews makes a pipeline's numastash sinks.
func NewPreviews(p *pipeline.Pipeline, host node.Host) *Previews {
	previews := &Previews{writers: map[string]*node.Writer{}, errs: map[string]error{}}
	host.Log = nil
	for _, c := range p.Containers() {
		if c.Node != nil && c.Node.Kind == node.KindSink {
			previews.writers[c.Label], previews.errs[c.Label] = c.Offline().Host(host).NewWriter(c.Node)
		}
	}
	return previews
}

// Of takes the label of a sink. For any other vertex, the outcome is unknown.
func (p *Previews) Of(label string, m *event.Message) Outcome {
	writer := p.writers[label]
	if writer == nil {
		return Outcome{Unknown: fmt.Errorf("%s is no numastash sink", label)}
	}
	if err := p.errs[label]; err != nil {
		return Outcome{Unknown: fmt.Errorf("%s cannot be made here: %w", label, err)}
	}
	writes, result := writer.Preview(m)
	outcome := Outcome{Writes: writes, Rejection: result.Reason, Passed: result.Forward}
	if result.Status == node.Fallback {
		outcome.Passed = m
	}
	return outcome
}
