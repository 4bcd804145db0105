package pipeline

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

func (p *Pipeline) workloadOf(v *Vertex) *Workload {
	return cmp.Or(p.mono, &v.Workload)
}

// checkShards asks for a fixed number of replicas, since the autoscaler may stop any, and its shard with it.
func (p *Pipeline) checkShards(r report, v *Vertex, c *Container) {
	name, s := config.Prefix(c.Node.Name)+"SHARDS", p.workloadOf(v).Scale
	if _, onlyThisRun := c.overridden[name]; c.Shards > 1 && !onlyThisRun {
		r.require(s.Min != nil && s.Max != nil && *s.Min == *s.Max && int(*s.Min) >= c.Shards, c.positionOf(name),
			"%d shards need scale.min and scale.max both set to %d: no replica takes over another's shard", c.Shards, c.Shards)
	}
}

// checkRereading keeps the autoscaler from a source that has an end and no checkpoint.
func (p *Pipeline) checkRereading(r report, v *Vertex, c *Container, feed *node.Feed) {
	s := p.workloadOf(v).Scale
	scalesToZero := !s.Disabled && (s.Min == nil || *s.Min == 0)
	if scalesToZero && feed.IsResumable() && !feed.Streams() && strings.EqualFold(c.Environment()["STATE_URL"], "none") {
		r.refuseOnCluster(c.positionOf("STATE_URL"),
			"with STATE_URL=none this source needs scale.min of at least 1: the autoscaler would stop it at its end, wake it every two minutes, and it would send all again")
	}
}

// StateOnVolume returns the folder of the container's store if that is a pod's volume, and nothing else is given for this run.
func (c *Container) StateOnVolume() string {
	if folder := c.stateFolder(c.Environment()["STATE_URL"]); c.mounts(folder) {
		return folder
	}
	return ""
}

// stateFolder returns the folder of a store in files. It is "" for any other, and for one that is given for this run alone.
func (c *Container) stateFolder(stateURL string) string {
	address, err := url.Parse(stateURL)
	if _, onlyThisRun := c.overridden["STATE_URL"]; onlyThisRun || err != nil || address.Scheme != "file" {
		return ""
	}
	return address.Path
}

func (c *Container) mounts(path string) bool {
	return slices.ContainsFunc(c.VolumeMounts, func(m volumeMount) bool { return m.holds(path) })
}

// checkJournal makes sure that what a sink has acknowledged, but not yet delivered, will be.
func (p *Pipeline) checkJournal(r report, v *Vertex, c *Container, stateURL string) {
	if _, onlyThisRun := c.overridden["STATE_URL"]; stateURL == "" || onlyThisRun {
		return
	}
	w, at := p.workloadOf(v), c.positionOf("STATE_URL")
	isFixed := p.isOrdered(v)
	r.require(isFixed || w.Scale.Min != nil && *w.Scale.Min >= 1, at, "a sink with a journal needs scale.min of at least 1, or nothing would upload what is left in it")
	folder := c.stateFolder(stateURL)
	if folder == "" {
		return
	}
	r.require(isFixed || w.Scale.Max != nil && *w.Scale.Max == 1, at, "a journal in files needs scale.max: 1; for more replicas use an s3:// store")
	r.require(p.persists(v, c, folder), at, "a journal in files needs a persistent volume mounted for writing at %s, or it would be lost with its pod", folder)
}

// warnOfPod reports the settings that are right here, and wrong in a pod.
func (c *Container) warnOfPod(r report, hereErr, podErr error) {
	if hereErr != nil || c.absentStore != "" || slices.Contains(c.unresolved, "STATE_URL") {
		return
	}
	for _, err := range config.Split(podErr) {
		r.onlyOnCluster(c.At, "in a pod this would not start: %v", err)
	}
}

const connectTimeout = 15 * time.Second

// Connect tries the upstreams, destinations and stores of the numastash nodes in a pipeline without errors.
func (p *Pipeline) Connect(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	containers := p.Containers()
	errs := make([]error, len(containers))
	var tries sync.WaitGroup
	for i, c := range containers {
		if c.connect != nil && c.unresolved == nil {
			tries.Go(func() { errs[i] = c.connect(ctx) })
		}
	}
	tries.Wait()
	r := report{findings: new([]Finding)}
	for i, c := range containers {
		r.of(c.Label).require(c.unresolved == nil || c.connect == nil, c.At, "cannot connect without %s", strings.Join(c.unresolved, ", "))
		for _, err := range config.Split(errs[i]) {
			r.of(c.Label).errorf(c.At, "%v", err)
		}
	}
	return Join(Sorted(*r.findings), nil)
}

func (p *Pipeline) isOrdered(v *Vertex) bool {
	order := cmp.Or(v.Ordered, p.spec.Ordered)
	return order != nil && order.Enabled
}

// checkOrder is for a filter that needs its events in order, which Numaflow keeps only on request.
func (p *Pipeline) checkOrder(r report, v *Vertex, c *Container) {
	if c.IsOrdered && (c.Role != wire.Map || !p.isOrdered(v)) {
		r.onlyOnCluster(c.At, "a filter here needs its events in order, which on a cluster takes a Pipeline's map vertex with ordered: {enabled: true}")
	}
}
