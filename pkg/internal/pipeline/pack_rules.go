package pipeline

import (
	"slices"

	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

// PackEvents returns the most events that one message at a vertex may hold.
func (p *Pipeline) PackEvents(v *Vertex) int {
	most := 1
	for _, source := range p.Vertices {
		for _, c := range source.containers() {
			if c.packEvents > most && (source == v || p.Feeds(source, v)) {
				most = c.packEvents
			}
		}
	}
	return most
}

// ObstacleToPacks says why a vertex needs single events, or returns "".
func (p *Pipeline) ObstacleToPacks(v *Vertex) string {
	if v.IsReduce() {
		return "its windows go by each message's time and keys"
	}
	if p.isOrdered(v) {
		return "it is ordered, and filters regroup the events of a pack"
	}
	for _, c := range v.containers() {
		switch {
		case c.Node == nil:
			return "the image " + c.Image + " is someone else's"
		case c.rejectsTo == wire.FallbackSink:
			return "its fallback sink would get a whole pack for one rejected event, while ON_REJECT=forward sends only that event"
		case c.remembers && c.Role == wire.Map && !p.IsMonoVertex():
			return "a filter remembers events, and could drop the only copy of one when a pack comes again"
		}
	}
	if v.Sink == nil {
		return ""
	}
	if v.Sink.RetryStrategy.OnFailure == "fallback" {
		return "its fallback sink would get a whole pack for one failed event"
	}
	for _, d := range v.Sink.Destinations {
		if kind := d.BuiltIn(); kind != "" && kind != "blackhole" {
			return "Numaflow's own " + kind + " sink cannot read a pack"
		}
	}
	return ""
}

// Numaflow's limits count messages. With more events than these, a batch may fill a pod's memory and a buffer its volume.
const maxBatchEvents, maxBufferEvents = 10_000, 2_000_000

// checkPacks is called once all nodes are made.
func (p *Pipeline) checkPacks(r report) {
	var batchEvents, bufferEvents uint
	for _, v := range p.Vertices {
		events, limits := uint(p.PackEvents(v)), p.LimitsOf(v)
		if events == 1 {
			continue
		}
		obstacle := p.ObstacleToPacks(v)
		r.of(v.Name).require(obstacle == "", v.At, "it needs single events, since %s: take %s from the sources before it", obstacle, node.PackEvents)
		batchEvents = max(batchEvents, events*limits.ReadBatchSize)
		if !p.IsMonoVertex() && v.Source == nil {
			bufferEvents = max(bufferEvents, events*limits.BufferMaxLength)
		}
	}
	if batchEvents > maxBatchEvents {
		r.onlyOnCluster(p.At, "limits.readBatchSize counts packs, so a batch has up to %d events: lower it until that is at most %d", batchEvents, maxBatchEvents)
	}
	if bufferEvents > maxBufferEvents {
		r.onlyOnCluster(p.At, "limits.bufferMaxLength counts packs, so a buffer holds up to %d events: lower it until that is at most %d", bufferEvents, maxBufferEvents)
	}
}

// checkEdgeTags refuses a list with which packs would take the wrong edges.
func (p *Pipeline) checkEdgeTags(r report, v *Vertex, c *Container, listed []string) {
	for _, route := range p.Routes(v) {
		if listed == nil || route.Conditions == nil {
			continue
		}
		for _, tag := range route.Conditions.Tags.Values {
			r.require(slices.Contains(listed, tag), c.positionOf(node.EdgeTags), "%s lacks %s, which the way to %s asks for", node.EdgeTags, tag, route.To)
		}
	}
}
