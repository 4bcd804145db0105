package pipeline

import (
	"slices"
	"time"

	"github.com/numastash/numastash/pkg/config"
)

// The rules here warn of what a run on one machine would not show.

// persists reports whether a volume that outlives the pod holds a folder.
func (p *Pipeline) persists(v *Vertex, c *Container, folder string) bool {
	return slices.ContainsFunc(c.VolumeMounts, func(mount volumeMount) bool {
		lasts := func(v volume) bool { return v.Name == mount.Name && v.EmptyDir == nil && v.Ephemeral == nil }
		return mount.holds(folder) && !mount.ReadOnly && slices.ContainsFunc(p.workloadOf(v).Volumes, lasts)
	})
}

func (p *Pipeline) warnOfCheckpoint(r report, v *Vertex, c *Container, stateURL string) {
	if folder := c.stateFolder(stateURL); folder != "" && !p.persists(v, c, folder) {
		r.onlyOnCluster(c.positionOf("STATE_URL"), "no persistent volume is mounted for writing at %s, so each new pod reads all the input again", folder)
	}
}

// warnOfWindows is called once all sources are known.
func (p *Pipeline) warnOfWindows(r report, v *Vertex) {
	g, watermark := v.UDF.GroupBy, p.Watermark
	sources := slices.DeleteFunc(slices.Clone(p.Vertices), func(source *Vertex) bool { return source.Source == nil || !p.Feeds(source, v) })
	if i := slices.IndexFunc(sources, func(s *Vertex) bool { return s.Source.Generator == nil }); i >= 0 && watermark.IdleSource == nil && !watermark.Disabled {
		r.onlyOnCluster(g.At, "when %s has no more events, the last window never closes: set watermark.idleSource", sources[i].Name)
	}
	if idle := watermark.IdleSource; idle != nil && idle.InitSourceDelay == 0 && (len(sources) > 1 || slices.ContainsFunc(sources, (*Vertex).HasPartitions)) {
		r.onlyOnCluster(idle.At, "while one source, shard or partition has never had an event, no window closes: set idleSource.initSourceDelay")
	}
	switch i := slices.IndexFunc(sources, (*Vertex).hasOwnTimes); {
	case watermark.Disabled || i < 0:
	case g.AllowedLateness > watermark.MaxDelay:
		r.onlyOnCluster(g.At, "an event that is more than %s behind is late, even within allowedLateness: set watermark.maxDelay to %s", watermark.MaxDelay, g.AllowedLateness)
	case watermark.MaxDelay == 0:
		r.onlyOnCluster(g.At, "the events of %s carry their own times, and any that comes out of order is late: set watermark.maxDelay", sources[i].Name)
	}
}

// HasPartitions reports whether a source has several shards or partitions.
func (v *Vertex) HasPartitions() bool {
	if own := v.Source.UDSource; own != nil && own.Container != nil {
		return own.Container.isPartitioned || own.Container.Shards > 1
	}
	return v.Source.Kafka != nil
}

const shortTimeout = 100 * time.Millisecond

func (p *Pipeline) warnOfSlowAnswers(r report, c *Container) {
	if timeout := p.LimitsOf(&Vertex{}).ReadTimeout; p.IsMonoVertex() && timeout > shortTimeout {
		r.onlyOnCluster(c.At, "a sender whose events do not fill a batch waits up to %s for its answer: set limits.readTimeout to 10ms", 2*timeout)
	}
}

// warnOfBypass asks for a short timeout, because a bypass leaves two batches that are not full.
func (p *Pipeline) warnOfBypass(r report) {
	if timeout := p.LimitsOf(&Vertex{}).ReadTimeout; len(p.Bypass.routes()) > 0 && timeout > shortTimeout {
		r.onlyOnCluster(p.Bypass.At, "each batch of which only a part is bypassed holds up the source for %s: set limits.readTimeout to 10ms", timeout)
	}
}

// hasOwnTimes reports whether a source's event times may be other than the times of reading.
func (v *Vertex) hasOwnTimes() bool {
	if own := v.Source.UDSource; own != nil && own.Container != nil && own.Container.Node != nil {
		if c := own.Container; c.Node.OwnTimes || c.checked.Get(config.Prefix(c.Node.Name)+"TIME_FIELD") != "" {
			return true
		}
	}
	return v.Source.Transformer != nil || v.Source.Kafka != nil || v.Source.Generator != nil && v.Source.Generator.Jitter > 0
}
