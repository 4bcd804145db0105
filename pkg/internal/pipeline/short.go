package pipeline

import (
	"errors"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/internal/pipeline/short"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

// readShort reads the resources that a short form stands for on this machine.
func (l *loader) readShort(d decoder, root *yaml.Node) {
	form, err := short.Read(root, d.file, l.Catalog)
	var compiled *short.Compiled
	if err == nil {
		compiled, err = form.Compile(short.Target{Shape: short.Pipeline})
	}
	if err != nil {
		*l.findings = append(*l.findings, ShortFindings(err)...)
		return
	}
	for _, resource := range compiled.Resources {
		l.readResource(d, resource)
	}
	p := l.pipelines[len(l.pipelines)-1]
	p.Short, p.conditions = form, compiled.Conditions
	for _, v := range p.Vertices {
		for _, c := range v.containers() {
			c.isShort, c.steps = true, compiled.StepsOf(v.Name, c.Role)
		}
	}
}

// ShortFindings returns the parts of an error of the package short.
func ShortFindings(err error) (findings []Finding) {
	for _, part := range config.Split(err) {
		if mistake, ok := errors.AsType[*short.Error](part); ok {
			findings = append(findings, Finding{At: mistake.At, Message: mistake.Message})
		}
	}
	return findings
}

// Needs returns what the node in a role of a vertex asks of its pod. Only a node that was given a store shows whether it needs one.
func (p *Pipeline) Needs(vertex string, role wire.Role) short.Needs {
	c := p.Vertex(vertex).holders()[role].Container
	return short.Needs{
		Ports: c.ports, Paths: c.paths, Files: c.checked.Files(), KeepsState: c.keepsState,
		IsShared: c.isPartitioned && c.Shards <= 1 || c.Node.Listens, IsOrdered: c.IsOrdered, Remembers: c.remembers, CannotResend: c.cannotResend,
	}
}

// asWritten names a container's options as the short form does.
func (c *Container) asWritten(text string) string {
	if !c.isShort {
		return text
	}
	prefix := config.Prefix(c.Node.Name)
	text = regexp.MustCompile(`^CHAIN_STEPS(_FILE)?: `).ReplaceAllString(text, "")
	return regexp.MustCompile(`\b`+regexp.QuoteMeta(prefix)+`\w+`).ReplaceAllStringFunc(text, func(name string) string {
		return strings.ToLower(strings.TrimPrefix(name, prefix))
	})
}
