package pipeline

import (
	"net"
	"path"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
)

// The rules here are those of a pod: its containers' resources, ports and volumes.

// pod is the containers that share a network and volumes.
type pod struct {
	*Workload
	vertex     string // empty in a MonoVertex
	containers []*Container
}

func (p *Pipeline) pods() []pod {
	if p.IsMonoVertex() {
		return []pod{{p.mono, "", p.Containers()}}
	}
	var pods []pod
	for _, v := range p.Vertices {
		pods = append(pods, pod{&v.Workload, v.Name, v.containers()})
	}
	return pods
}

// checkPods is called once the nodes are made.
func (p *Pipeline) checkPods(r report) {
	shared := p.spec.Templates.Vertex
	shared.Container.Resources.check(r)
	shared.InitContainer.Resources.check(r)
	for _, pod := range p.pods() {
		r := r.of(pod.vertex)
		for _, c := range slices.Concat(pod.Sidecars, pod.InitContainers, []addedContainer{pod.ContainerTemplate, pod.InitContainerTemplate}) {
			c.Resources.check(r)
			pod.checkMounts(r, c.VolumeMounts)
		}
		for _, c := range pod.containers {
			c.Resources.check(r.of(c.Label))
			pod.checkMounts(r.of(c.Label), c.VolumeMounts)
		}
		pod.checkVolumes(r)
		pod.checkPorts(r)
		p.warnOfServices(r, pod)
	}
	p.warnOfFiles(r)
}

func (p pod) checkVolumes(r report) {
	for i, v := range p.Volumes {
		if slices.ContainsFunc(p.Volumes[:i], func(earlier volume) bool { return earlier.Name == v.Name }) {
			r.refuseOnCluster(p.At, "two volumes have the name %q", v.Name)
		}
	}
}

var numaflowVolumes = []string{"var-run-numaflow", "runtime-vol", "var-run-side-inputs", "pbq-vol"}

func (p pod) checkMounts(r report, mounts []volumeMount) {
	var names []string
	for _, v := range p.Volumes {
		names = append(names, v.Name)
	}
	for i, mount := range mounts {
		if slices.ContainsFunc(mounts[:i], func(earlier volumeMount) bool { return earlier.Path == mount.Path }) {
			r.refuseOnCluster(mount.At, "another volume is mounted at %s already", mount.Path)
		}
		if !slices.Contains(names, mount.Name) && !slices.Contains(numaflowVolumes, mount.Name) {
			r.refuseOnCluster(mount.At, "the mount at %s names the volume %q, which is not among the pod's volumes%s", mount.Path, mount.Name, config.Suggest(mount.Name, names))
		}
	}
}

func (p pod) checkPorts(r report) {
	const name = "NUMASTASH_METRICS_ADDR"
	users := map[string]string{"2469": "Numaflow's container", "2470": "Numaflow's monitor"}
	for _, c := range p.containers {
		for _, own := range c.ports {
			port, isTCP := strings.CutSuffix(own, "/TCP")
			if other, isTaken := users[port]; isTCP && isTaken {
				r.of(c.Label).refuseOnCluster(c.At, "%s listens at port %s already, and a pod's containers share their ports", other, port)
			}
			users[port] = c.Label
		}
		_, port, err := net.SplitHostPort(c.declared[name])
		if err != nil || port == "0" {
			continue
		}
		if other, isTaken := users[port]; isTaken {
			r.of(c.Label).refuseOnCluster(c.positionOf(name), "%s: %s listens at port %s already, and a pod's containers share their ports", name, other, port)
		}
		users[port] = c.Label
	}
}

// holds reports whether a path lies on the mount. The image's working directory is its root.
func (m volumeMount) holds(file string) bool {
	return strings.HasPrefix(path.Join("/", file)+"/", strings.TrimSuffix(m.Path, "/")+"/")
}

// warnOfFiles gives one warning for all nodes, since a pipeline for a laptop has many such.
func (p *Pipeline) warnOfFiles(r report) {
	var unmounted []string
	for _, c := range p.Containers() {
		for _, file := range c.paths {
			inPod := file
			if !path.IsAbs(file) {
				inPod = path.Join(c.declared[node.WorkingFolder], file)
			}
			if !c.mounts(inPod) {
				unmounted = append(unmounted, file+" ("+c.Label+")")
			}
		}
	}
	if unmounted != nil {
		r.onlyOnCluster(p.At, "in a pod these files need a volume, and none is mounted there: %s", strings.Join(unmounted, ", "))
	}
}
