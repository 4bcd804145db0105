package short

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
	y "github.com/numastash/numastash/pkg/internal/sys/yamltree"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

// Needs is what a node asks of its pod.
type Needs struct {
	// Ports are those at which it listens, as in 514/UDP.
	Ports []string
	// Paths are the files, globs and templates that it works on, and Files those that it reads as settings.
	Paths, Files []string
	KeepsState   bool
	// IsShared marks a source among whose replicas the upstream shares its events.
	IsShared  bool
	IsOrdered bool
	// Remembers marks a filter that must see all events. Its steps may be in a file.
	Remembers bool
	// CannotResend marks a listener whose senders never learn of a loss.
	CannotResend bool
}

// needsOf returns none for this machine.
func (c *compiler) needsOf(own *container) Needs {
	if c.Needs == nil {
		return Needs{}
	}
	return c.Needs(own.home.vertex, own.home.role)
}

// pod is the containers of a vertex, or all those of a MonoVertex.
type pod struct {
	*compiler
	replicas  int // 0 if Numaflow chooses
	isOrdered bool
	volumes   []*yaml.Node
	ports     []string
	// extras are what each container has beside its image, args and env.
	extras map[*container]y.Entries
}

const (
	stateFolder   = "/var/lib/numastash"
	workingFolder = stateFolder + "/files"
)

// newPod takes the name of its vertex, which is empty in a MonoVertex.
func (c *compiler) newPod(name string, vertices ...*vertex) *pod {
	p := &pod{compiler: c, extras: map[*container]y.Entries{}}
	var containers []*container
	for _, v := range vertices {
		p.replicas = cmp.Or(p.replicas, c.replicas(v))
		for _, own := range v.all() {
			containers = append(containers, own)
			if own.home.vertex != name {
				own.set(variable{name: node.VertexName, value: own.home.vertex})
			}
			ports := c.needsOf(own).Ports
			p.ports = append(p.ports, ports...)
			p.addService(v, ports)
		}
	}
	for i, own := range containers {
		var mounts []*yaml.Node
		if c.Needs != nil {
			mounts = p.provide(own, c.needsOf(own))
			p.extras[own] = slices.Concat(p.serveMetrics(own, i), resourcesAndSecurity())
		}
		if own.files != nil {
			own.set(variable{name: config.FileRoot, value: filesFolder})
			mounts = append(mounts, mount("files", filesFolder))
		}
		p.extras[own] = append(y.Entry("volumeMounts", y.NonEmpty(y.List(mounts...))), p.extras[own]...)
	}
	if files := c.filesVolume(containers); files != nil {
		p.addVolume("files", files)
	}
	return p
}

// workload gives a reducer partitions, since it has a pod for each and does not scale.
func (p *pod) workload(scales bool) y.Entries {
	scale := y.Under("min", y.Int(max(p.replicas, 1))) // a vertex at zero would refuse senders and delay events
	if p.replicas > 0 {
		y.Add(scale, y.Entry("max", y.Int(p.replicas)))
	}
	entries := y.Entry("scale", y.Inline(scale))
	if !scales {
		entries = y.Entry("partitions", y.Int(max(p.replicas, 1)))
	}
	if p.isOrdered && !p.isMono {
		entries = y.Entry("ordered", y.Inline(y.Under("enabled", y.Bare("true")))) // it then has one pod, and takes no scale
	}
	return append(entries, y.Entry("volumes", y.NonEmpty(y.List(p.volumes...)))...)
}

// provide gives a container what its node needs on a cluster, and returns its mounts.
func (p *pod) provide(c *container, needs Needs) (mounts []*yaml.Node) {
	given, mounts := p.mountGiven(c)
	isUnmounted := func(file string) bool {
		return !slices.ContainsFunc(given, func(folder string) bool { return strings.HasPrefix(inPod(file)+"/", folder+"/") })
	}
	for _, file := range needs.Files {
		if isUnmounted(file) {
			p.carry(c, file)
		}
	}
	keepsState := needs.KeepsState && c.find("STATE_URL") == nil
	if keepsState {
		c.set(variable{name: "STATE_URL", value: "file://" + stateFolder})
	}
	isRelative := slices.ContainsFunc(needs.Paths, func(file string) bool { return !path.IsAbs(file) })
	if isRelative {
		c.set(variable{name: node.WorkingFolder, value: workingFolder})
	}
	if keepsState || isRelative {
		mounts = append(mounts, p.mountClaim(c, stateFolder, ""))
	}
	for _, file := range needs.Paths {
		if !isUnmounted(file) {
			continue
		}
		if c.definition.Kind != node.KindSink {
			p.note(c.line, "%s is on a new, empty volume: name the one that has those files under volumes", file)
		}
		if folder := fixedFolder(file); path.IsAbs(file) && folder != "/" {
			mounts, given = append(mounts, p.mountClaim(c, folder, "mounts"+folder)), append(given, folder)
		}
	}
	if slices.ContainsFunc(c.nodes, func(d *node.Definition) bool { return d.Interpreter != "" }) {
		p.addVolume("tmp", y.Entry("emptyDir", y.Map()))
		mounts = append(mounts, mount("tmp", "/tmp"))
	}
	p.isOrdered = p.isOrdered || needs.IsOrdered && c.role == wire.Map
	if keepsState || needs.Paths != nil || needs.Remembers || c.role == wire.Source && !needs.IsShared {
		p.replicas = cmp.Or(p.replicas, 1)
	}
	if keepsState && p.replicas > 1 {
		p.note(c.line, "its replicas share one volume, which most clusters allow on one node only: give it a state in s3://")
	}
	return mounts
}

func inPod(file string) string {
	if path.IsAbs(file) {
		return path.Clean(file)
	}
	return path.Join(workingFolder, file)
}

// fixedFolder returns the innermost one that holds all the files of a glob or template.
func fixedFolder(pattern string) string {
	if i := strings.IndexAny(pattern, "*?[{%#$"); i >= 0 {
		pattern = pattern[:i] + "x"
	}
	return path.Dir(pattern)
}

// mountGiven mounts each of the form's volumes whose folder the container's settings name, and returns those folders.
func (p *pod) mountGiven(c *container) (folders []string, mounts []*yaml.Node) {
	count := 0
	for key, source := range p.entries(p.keys["volumes"], "volumes") {
		count++
		folder := path.Clean(key.Value)
		isNamed := slices.ContainsFunc(c.env, func(v variable) bool { return strings.Contains(v.value, folder) })
		if !isNamed && (c.steps == nil || !strings.Contains(c.stepsText(), folder)) {
			continue
		}
		if p.require(source.Kind == yaml.MappingNode, key.Line, "a volume must be a map, such as {persistentVolumeClaim: {claimName: logs}}") {
			name := "volume-" + strconv.Itoa(count)
			p.addVolume(name, y.Copy(source).Content)
			folders, mounts = append(folders, inPod(folder)), append(mounts, mount(name, inPod(folder)))
		}
	}
	return folders, mounts
}

// addVolume reports whether the pod has lacked it.
func (p *pod) addVolume(name string, source y.Entries) bool {
	if slices.ContainsFunc(p.volumes, func(volume *yaml.Node) bool { return volume.Content[1].Value == name }) {
		return false
	}
	p.volumes = append(p.volumes, y.Fitted(y.Map(y.Pair("name", name), source)))
	return true
}

func mount(volume, folder string) *yaml.Node {
	return y.Inline(y.Map(y.Pair("name", volume), y.Pair("mountPath", folder)))
}

// mountClaim mounts the volume of a container's part, or a folder of it. In every shape that is the same one.
func (p *pod) mountClaim(c *container, folder, subPath string) *yaml.Node {
	claim, volume := p.Name+"-"+c.home.vertex, "state-"+c.home.vertex
	if p.addVolume(volume, y.Entry("persistentVolumeClaim", y.Under("claimName", y.Text(claim)))) {
		// That is more than a sink's journal may hold by default.
		size := y.Inline(y.Under("requests", y.Under("storage", y.Text("2Gi"))))
		spec := y.Map(y.Entry("accessModes", y.Texts("ReadWriteOnce")), y.Entry("resources", size))
		p.compiler.extras = append(p.compiler.extras, newResource("v1", "PersistentVolumeClaim", claim, y.Entry("spec", spec)))
	}
	n := mount(volume, folder)
	if subPath != "" {
		y.Add(n, y.Pair("subPath", subPath))
	}
	return n
}

// addService leads senders inside the cluster to a listener.
func (p *pod) addService(v *vertex, ports []string) {
	if ports == nil {
		return
	}
	const label = "numaflow.numaproj.io/"
	selector := y.Map(y.Pair(label+"pipeline-name", p.Name), y.Pair(label+"vertex-name", v.name))
	if p.isMono {
		selector = y.Map(y.Pair(label+"mono-vertex-name", p.Name))
	}
	list := y.List()
	for _, port := range ports {
		number, protocol, _ := strings.Cut(port, "/")
		entry := y.Map(y.Pair("name", strings.ToLower(protocol)+"-"+number), y.Entry("port", y.Bare(number)), y.Pair("protocol", protocol))
		list.Content = append(list.Content, y.Inline(entry))
	}
	name := cmp.Or(p.text(v.keys, "service"), p.Name+"-"+v.name)
	p.compiler.extras = append(p.compiler.extras, newResource("v1", "Service", name, y.Entry("spec", y.Map(y.Entry("selector", selector), y.Entry("ports", list)))))
}

// serveMetrics gives the pod's nth container a port of its own, under a name that the PodMonitor knows.
func (p *pod) serveMetrics(c *container, n int) y.Entries {
	port := 9090
	for slices.Contains(p.ports, strconv.Itoa(port)+"/TCP") {
		port++
	}
	p.ports = append(p.ports, strconv.Itoa(port)+"/TCP")
	c.set(variable{name: "NUMASTASH_METRICS_ADDR", value: ":" + strconv.Itoa(port)})
	name := strings.TrimSuffix("numastash-"+strconv.Itoa(n+1), "-1")
	return y.Entry("ports", y.Inline(y.List(y.Map(y.Pair("name", name), y.Entry("containerPort", y.Int(port))))))
}
