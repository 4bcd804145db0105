package pipeline

import (
	"regexp"
	"slices"

	"github.com/numastash/numastash/pkg/config"
)

var dnsLabel = regexp.MustCompile(`^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$`)

func checkName(r report, at config.Position, name string) {
	r.require(dnsLabel.MatchString(name), at, "%q is not a valid name: use up to 63 lower-case letters, digits and hyphens, starting with a letter", name)
}

// checkRules applies the rules of Numaflow's own validator.
func (p *Pipeline) checkRules(r report) {
	checkName(r, p.At, p.Name)
	r.require(slices.ContainsFunc(p.Vertices, func(v *Vertex) bool { return v.Source != nil }), p.At, "the %s has no source", p.Kind())
	r.require(slices.ContainsFunc(p.Vertices, func(v *Vertex) bool { return v.Sink != nil }), p.At, "the %s has no sink", p.Kind())
	for _, v := range p.Vertices {
		checkParts(r.of(v.Name), v)
	}
	if p.IsMonoVertex() {
		p.checkMonoVertex(r)
		return
	}
	for _, v := range p.Vertices {
		p.checkVertex(r.of(v.Name), v)
	}
	if p.checkEdges(r) {
		p.checkConnections(r)
	}
	p.checkSideInputs(r)
	if idle := p.Watermark.IdleSource; idle != nil {
		r.require(0 < idle.IncrementBy && idle.IncrementBy <= idle.Threshold, idle.At, "idleSource needs 0 < incrementBy ≤ threshold")
		r.require(idle.InitSourceDelay == 0 || idle.Threshold <= idle.InitSourceDelay, idle.At, "idleSource needs threshold ≤ initSourceDelay")
	}
}

func (p *Pipeline) checkMonoVertex(r report) {
	mono, bypass := p.mono, p.Bypass
	checkWorkload(r, mono)
	r.require(mono.Limits.BufferMaxLength == 0 && mono.Limits.BufferUsageLimit == 0, mono.At, "a MonoVertex has no buffer to limit")
	r.require(mono.InitContainerTemplate.At == config.Position{}, mono.InitContainerTemplate.At, "a MonoVertex has no init container, and so no initContainerTemplate")
	r.require(mono.Source == nil || mono.Source.Serving == nil, mono.At, "a MonoVertex cannot have a serving source")
	r.require(mono.UDF == nil || mono.UDF.GroupBy == nil, mono.At, "a MonoVertex cannot reduce: use a Pipeline")
	for _, route := range bypass.routes() {
		checkConditions(r, route.Conditions)
	}
	p.warnOfBypass(r)
	if mono.Sink != nil {
		r.require(bypass.Fallback == nil || mono.Sink.Fallback != nil, bypass.At, "bypass.fallback needs a fallback sink")
		r.require(bypass.OnSuccess == nil || mono.Sink.OnSuccess != nil, bypass.At, "bypass.onSuccess needs an onSuccess sink")
	}
}

func checkConditions(r report, c *Conditions) {
	if c != nil {
		r.require(len(c.Tags.Values) > 0, c.At, "conditions need at least one tag in tags.values")
	}
}

// checkEdges reports whether every edge joins two vertices that exist.
func (p *Pipeline) checkEdges(r report) bool {
	joined, seen := true, map[[2]string]bool{}
	for _, edge := range p.Edges {
		for _, name := range []string{edge.From, edge.To} {
			if p.Vertex(name) == nil {
				r.errorf(edge.At, "an edge names the vertex %q, which does not exist%s", name, config.Suggest(name, p.vertexNames()))
				joined = false
			}
		}
		pair := [2]string{edge.From, edge.To}
		r.require(!seen[pair], edge.At, "there is already an edge from %s to %s", edge.From, edge.To)
		seen[pair] = true
		checkConditions(r, edge.Conditions)
	}
	return joined
}

func (p *Pipeline) checkConnections(r report) {
	next, previous, neighbours := map[string][]string{}, map[string][]string{}, map[string][]string{}
	for _, edge := range p.Edges {
		next[edge.From] = append(next[edge.From], edge.To)
		previous[edge.To] = append(previous[edge.To], edge.From)
		neighbours[edge.From] = append(neighbours[edge.From], edge.To)
		neighbours[edge.To] = append(neighbours[edge.To], edge.From)
	}
	for _, v := range p.Vertices {
		r, in, out := r.of(v.Name), len(previous[v.Name]) > 0, len(next[v.Name]) > 0
		r.require(v.Source == nil || !in, v.At, "an edge leads into this source")
		r.require(v.Sink == nil || !out, v.At, "an edge leaves this sink")
		r.require(v.Source != nil || in, v.At, "no edge leads here")
		r.require(v.Sink != nil || out, v.At, "no edge leads on from here")
		first := p.Vertices[0].Name
		r.require(!in && !out || len(neighbours[first]) == 0 || reachable(neighbours, first)[v.Name], v.At, "no path joins this vertex to %s: a Pipeline is one connected graph", first)
		if !v.IsReduce() {
			continue
		}
		for upstream := range reachable(previous, v.Name) {
			r.require(!reachable(next, upstream)[upstream], v.At, "a reduce cannot lie on or after a cycle")
		}
	}
}

// reachable returns the vertices that are one step or more from start.
func reachable(steps map[string][]string, start string) map[string]bool {
	found := map[string]bool{}
	for waiting := slices.Clone(steps[start]); len(waiting) > 0; waiting = waiting[1:] {
		if name := waiting[0]; !found[name] {
			found[name] = true
			waiting = append(waiting, steps[name]...)
		}
	}
	return found
}

func (p *Pipeline) checkSideInputs(r report) {
	defined := map[string]bool{}
	for _, input := range p.spec.SideInputs {
		r.require(input.Name != "" && !defined[input.Name], input.At, "each side input needs a name of its own")
		r.require(input.Container != nil && input.Container.Image != "", input.At, "a side input needs a container with an image")
		r.require(input.Trigger.Schedule != "", input.At, "a side input needs trigger.schedule")
		defined[input.Name] = true
	}
	for _, v := range p.Vertices {
		for i, name := range v.SideInputs {
			r.of(v.Name).require(defined[name], v.At, "there is no side input %q", name)
			r.of(v.Name).require(slices.Index(v.SideInputs, name) == i, v.At, "the side input %q is named twice", name)
		}
	}
}

func checkBufferService(r report, service *resource[bufferServiceSpec]) {
	checkName(r, service.At, service.Metadata.Name)
	jetStream := service.Spec.JetStream
	r.require(jetStream.Version != "", service.At, "the buffer service needs jetstream.version")
	r.require(jetStream.Replicas == nil || *jetStream.Replicas == 1 || *jetStream.Replicas >= 3, service.At, "jetstream.replicas must be 1, or 3 and more")
}
