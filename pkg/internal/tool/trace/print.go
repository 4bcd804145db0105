package trace

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/internal/sys/console"
)

// Printer writes traces as indented text.
type Printer struct {
	To io.Writer

	text  []byte
	lines int
	isCut bool // the trace at hand has ended in a cycle, whose other ways may be countless
}

// Print writes one trace.
func (p *Printer) Print(t *Trace) error {
	p.text, p.isCut = p.text[:0], false
	if p.lines > 0 {
		p.line(0, "")
	}
	switch {
	case t.Number > 0:
		p.line(0, "event %d: %s", t.Number, t.Payload)
		p.visit(1, "", t.Visit)
	case t.Visit.Outputs == nil:
		p.line(0, "%s failed: %s", t.Visit.Vertex, t.Visit.Work.Failure)
	default:
		p.line(0, "%s, for the window up to %s: %s", t.Visit.Vertex, t.WindowEnd.UTC().Format(time.RFC3339Nano), t.Payload)
		p.output(1, t.Visit.Outputs[0])
	}
	_, err := p.To.Write(p.text)
	return err
}

// line cuts a long text, and escapes what would steer a terminal.
func (p *Printer) line(depth int, format string, args ...any) {
	const maxRunes = 400
	if p.isCut {
		return
	}
	text := event.ValidText(fmt.Sprintf(format, args...))
	if start := fmt.Sprintf("%.*s", maxRunes, text); start != text {
		text = start + "…"
	}
	p.text = fmt.Appendf(p.text, "%s%s\n", strings.Repeat("  ", depth), console.Printable(text))
	p.lines++
}

func (p *Printer) visit(depth int, arrow string, v *Visit) {
	if v.IsCut {
		p.line(depth, "%sit has passed %d vertices, so the trace ends here", arrow, v.Depth)
		p.isCut = true
		return
	}
	p.line(depth, "%s%s (%s)", arrow, v.Vertex, v.Does)
	depth++
	if v.IsWindowed {
		p.line(depth, "it goes into the windows of %s", v.EventTime.UTC().Format(time.RFC3339Nano))
	}
	for _, step := range v.Work.Steps {
		p.step(depth, step)
	}
	p.failure(depth, &v.Work)
	p.notes(depth, &v.Work)
	for i, output := range v.Outputs {
		if len(v.Outputs) > 1 && !v.IsWindowed {
			p.line(depth, "output %d of %d: %s", i+1, len(v.Outputs), output.Payload)
		}
		p.output(depth, output)
	}
}

func (p *Printer) output(depth int, output *Output) {
	if len(output.Tags) > 0 {
		p.line(depth, "tags: %s", strings.Join(output.Tags, ", "))
	}
	for _, route := range output.Routes {
		if !route.IsTaken {
			p.line(depth, "✗ %s takes only: %s", route.To, route.Conditions)
		}
	}
	if !slices.ContainsFunc(output.Routes, func(route Route) bool { return route.IsTaken }) {
		p.line(depth, "no edge takes it, so Numaflow discards it")
	}
	for _, route := range output.Routes {
		if route.Next != nil {
			p.visit(depth, "→ ", route.Next)
		} else if route.IsTaken {
			p.delivery(depth, route.Delivery)
		}
	}
}

func (p *Printer) delivery(depth int, d *Delivery) {
	p.line(depth, "→ %s (%s) gets %s", d.Sink, d.Does, d.Payload)
	depth++
	for _, name := range slices.Sorted(maps.Keys(d.Writes)) {
		if d.Writes[name] != d.Payload {
			p.line(depth, "%s: %s", name, d.Writes[name])
		}
	}
	switch {
	case d.Next != nil:
		p.line(depth, "rejected: %s", d.Rejection)
		p.delivery(depth, d.Next)
	case d.Rejection != "":
		p.line(depth, "rejected, which blocks the sink: %s", d.Rejection)
	}
}

func (p *Printer) step(depth int, step *Step) {
	linesBefore := p.lines
	p.notes(depth, step)
	for _, inner := range step.Steps {
		p.line(depth, "%s", inner.ID)
		p.step(depth+1, inner)
	}
	p.failure(depth, step)
	if step.Dropped {
		p.line(depth, "dropped")
	}
	for i, effect := range step.Effects {
		if effect.IsNew {
			p.line(depth, "event %d of %d", i+1, len(step.Effects))
			p.effect(depth+1, effect)
		} else {
			p.effect(depth, effect)
		}
	}
	if p.lines == linesBefore {
		p.line(depth, "no change")
	}
}

func (p *Printer) notes(depth int, step *Step) {
	for _, note := range step.Notes.Lines() {
		p.line(depth, "%s", note)
	}
}

func (p *Printer) failure(depth int, step *Step) {
	if step.Failure != "" {
		p.line(depth, "failed: %s", step.Failure)
	}
}

func (p *Printer) effect(depth int, effect Effect) {
	for _, change := range effect.Changes {
		switch field := cmp.Or(change.Field, "the payload"); {
		case change.Before == "":
			p.line(depth, "+ %s: %s", field, change.After)
		case change.After == "":
			p.line(depth, "- %s", field)
		default:
			p.line(depth, "~ %s: %s → %s", field, change.Before, change.After)
		}
	}
	if effect.ChangesKeys {
		p.line(depth, "keys: %s", strings.Join(effect.Keys, ", "))
	}
}
