package pipeline

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/internal/pipeline/short"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

// Entry returns the vertex at which sample events enter: the named one, or else the only source.
func (p *Pipeline) Entry(name string) (*Vertex, error) {
	var sources []string
	for _, v := range p.Vertices {
		if v.Source != nil {
			sources = append(sources, v.Name)
		}
	}
	if name == "" && len(sources) != 1 {
		return nil, fmt.Errorf("name the vertex at which events enter, since the sources are %s", strings.Join(sources, " and "))
	} else if name == "" {
		name = sources[0]
	}
	switch v := p.Vertex(name); {
	case v == nil:
		return nil, fmt.Errorf("there is no vertex %q%s", name, config.Suggest(name, p.vertexNames()))
	case v.Sink != nil:
		return nil, fmt.Errorf("%s is a sink, so events that enter there would go nowhere", name)
	default:
		return v, nil
	}
}

// Reached returns a vertex and all to which a path leads from it.
func (p *Pipeline) Reached(from *Vertex) []*Vertex {
	return slices.DeleteFunc(slices.Clone(p.Vertices), func(v *Vertex) bool { return v != from && !p.Feeds(from, v) })
}

// BlockingErrors returns what keeps sample events from running from a vertex on. What only a source or sink
// lacks on this machine does not, and neither does what a container with a stub lacks, since the stub may make up for it.
func (p *Pipeline) BlockingErrors(findings []Finding, entry *Vertex, stubs node.Stubs) error {
	var needed, stepNames []string
	for _, v := range p.Reached(entry) {
		if v.UDF != nil {
			needed = append(needed, v.Name)
		}
		needed = append(needed, Label(v.Name, wire.Transformer))
	}
	for _, c := range p.Containers() {
		stepNames = append(stepNames, c.stepNames...)
		if slices.ContainsFunc(c.stepNames, func(name string) bool { return stubs[name] != nil }) {
			needed = slices.DeleteFunc(needed, func(label string) bool { return label == c.Label })
		}
	}
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(stubs)) {
		if !slices.Contains(stepNames, name) {
			errs = append(errs, fmt.Errorf("there is no step %q to stub%s", name, config.Suggest(name, stepNames)))
		}
	}
	return errors.Join(append(errs, Join(findings, func(f Finding) bool { return f.OnlyHere && slices.Contains(needed, f.Vertex) }))...)
}

// RejectsTo returns the role of the further sink that gets what a vertex's own sink rejects, or "".
func (v *Vertex) RejectsTo() wire.Role {
	for _, c := range v.containers() {
		if c.rejectsTo != "" {
			return c.rejectsTo
		}
	}
	return ""
}

// RejectsTarget names that sink. In the short form, each sink's copy of the failures sink goes by that name.
func (p *Pipeline) RejectsTarget(v *Vertex) string {
	switch role := v.RejectsTo(); {
	case role == "":
		return ""
	case role == wire.OnSuccessSink && p.Short != nil:
		return short.Failures
	default:
		return Label(v.Name, role)
	}
}

// SampleFeed returns the feed of a sample that enters at the vertex. A numastash source reads it with its codec and common options.
func (v *Vertex) SampleFeed(base node.Host, sample node.Sample) (*node.Feed, error) {
	if v.Source != nil && v.Source.UDSource != nil && v.Source.UDSource.Container.Node != nil {
		c := v.Source.UDSource.Container
		return c.Host(base).NewSampleFeed(c.Node, sample)
	}
	sample.TakesTime = v.Source == nil
	return base.NewSampleFeed(nil, sample)
}

// Redact hides the secrets that could get into an event, which those of a sink cannot.
func (p *Pipeline) Redact(text string) string {
	for _, variables := range p.secrets {
		text = variables.Redact(text)
	}
	return text
}

// RedactAll is [Pipeline.Redact] for a copy of some texts.
func (p *Pipeline) RedactAll(texts []string) []string {
	texts = slices.Clone(texts)
	for i, text := range texts {
		texts[i] = p.Redact(text)
	}
	return texts
}

// One returns the only pipeline of some files, unless it is wrong wherever it runs.
func One(pipelines []*Pipeline, findings []Finding) (*Pipeline, error) {
	if err := Join(findings, func(f Finding) bool { return !f.OnlyHere && !f.OnlyOnCluster }); err != nil {
		return nil, err
	}
	if len(pipelines) != 1 {
		return nil, fmt.Errorf("this takes one Pipeline or MonoVertex, but the files hold %d", len(pipelines))
	}
	return pipelines[0], nil
}
