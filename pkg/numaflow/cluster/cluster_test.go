//go:build linux

package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/internal/tool/render"
	"github.com/numastash/numastash/plugins"
)

// cluster is a pipeline at work. Its containers are named as --set names ours, and Numaflow's by "numa" after their vertex.
type cluster struct {
	folder
	resource
	root       string
	jetStream  string
	containers map[string]*container
}

// deploy runs the folder's pipeline until the test ends.
func (f folder) deploy() *cluster {
	const file = "pipeline.yaml"
	program(f.t, "numaflow-rs")
	var mounts pipeline.Mounts
	f.t.Cleanup(mounts.Remove)
	pipelines, findings := pipeline.Load([]string{f.join(file)}, pipeline.Options{Catalog: plugins.Catalog(), Mounts: &mounts})
	p, err := pipeline.One(pipelines, findings)
	check(f.t, err)
	if p.Short != nil {
		rendered, err := render.Render(pipeline.ReadFile(f.join(file)), render.Options{Catalog: plugins.Catalog()})
		check(f.t, err)
		// Our containers share this machine's folders and ports.
		text := strings.ReplaceAll(string(rendered.YAML), "/var/lib/numastash", f.join("volume"))
		f.write(file, regexp.MustCompile(`":909\d"`).ReplaceAllString(text, `"127.0.0.1:0"`))
		return f.deploy()
	}
	text, err := os.ReadFile(f.join(file))
	check(f.t, err)
	var document object
	check(f.t, yaml.Unmarshal(text, &document))
	root, err := os.MkdirTemp("", "pods") // a socket's path must be short
	check(f.t, err)
	f.t.Cleanup(func() { _ = os.RemoveAll(root) })

	c := &cluster{folder: f, resource: resource{p.Name, document["spec"].(object)}, root: root, containers: map[string]*container{}}
	if p.IsMonoVertex() {
		env := map[string]string{"NUMAFLOW_MONO_VERTEX_NAME": p.Name, "NUMAFLOW_MONO_VERTEX_OBJECT": encoded(c.monoVertex())}
		c.startPod(p.Name, 0, p.Containers(), env)
		return c
	}
	c.startJetStream()
	for _, v := range p.Vertices {
		c.startVertex(p, v)
	}
	return c
}

func (c *cluster) startVertex(p *pipeline.Pipeline, v *pipeline.Vertex) {
	spec := c.vertexSpec(v.Name)
	env := map[string]string{
		"NUMAFLOW_PIPELINE_NAME": p.Name, "NUMAFLOW_VERTEX_NAME": v.Name, "NUMAFLOW_VERTEX_OBJECT": encoded(c.vertex(v.Name)),
		"NUMAFLOW_READ_AHEAD": strconv.FormatBool(v.Source == nil), "NUMAFLOW_ISBSVC_JETSTREAM_URL": c.jetStream,
	}
	var ours []*pipeline.Container
	replicas := partitions(spec)
	for _, container := range p.Containers() {
		if vertex, _, _ := strings.Cut(container.Label, "."); vertex == v.Name {
			ours = append(ours, container)
			replicas = max(replicas, container.Shards)
		}
	}
	for replica := range replicas {
		c.startPod(v.Name, replica, ours, env, "--type="+vertexType(spec), "--isbsvc-type=jetstream")
	}
}

func (c *cluster) startPod(vertex string, replica int, ours []*pipeline.Container, numaEnv map[string]string, numaFlags ...string) {
	pod, suffix := fmt.Sprint(vertex, "-", replica), ""
	if replica > 0 {
		suffix = fmt.Sprint("-", replica)
	}
	dir := filepath.Join(c.root, pod)
	for _, volume := range []string{"run/numaflow", "numaflow/runtime", "numaflow/pbq"} {
		check(c.t, os.MkdirAll(filepath.Join(dir, volume), 0o700))
	}
	podEnv := map[string]string{"NUMAFLOW_NAMESPACE": namespace, "NUMAFLOW_POD": pod, "NUMAFLOW_REPLICA": strconv.Itoa(replica)}
	for _, container := range ours {
		// Ours stay outside the pod's network, so that they reach the test's servers.
		env := environment(container.Environment(), podEnv, map[string]string{"NUMASTASH_SOCKET_DIR": dir + "/run/numaflow"})
		c.start(container.Label+suffix, nil, env, numastash(c.t), container.Arguments()...)
	}
	enter := func() error { return enterPod(c.t, dir, c.jetStream) }
	c.start(vertex+".numa"+suffix, enter, environment(podEnv, numaEnv, quiet), program(c.t, "numaflow-rs"), append([]string{"processor"}, numaFlags...)...)
}

var quiet = map[string]string{"RUST_LOG": cmp.Or(os.Getenv("RUST_LOG"), "warn")}

func environment(layers ...map[string]string) (env []string) {
	all := map[string]string{"PATH": os.Getenv("PATH")}
	for _, layer := range layers {
		maps.Copy(all, layer)
	}
	for name, value := range all {
		env = append(env, name+"="+value)
	}
	return env
}

func (c *cluster) start(name string, enter func() error, env []string, path string, args ...string) {
	c.containers[name] = &container{name: name, log: filepath.Join(c.root, name+".log"), enter: enter, command: func() *exec.Cmd {
		command := exec.Command(path, args...)
		command.Env, command.Dir = env, c.path
		return command
	}}
	c.containers[name].start(c.t)
}

func (c *cluster) podContainers() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.containers)), func(name string) bool { return name == "jetstream" })
}

// kill sends SIGKILL to a container, and reports whether it was running. It steps around three faults of Numaflow's own,
// which docs/deploying.md lists.
func (c *cluster) kill(name string) bool {
	wasRunning := c.containers[name].kill()
	vertex, role, _ := strings.Cut(name, ".")
	switch role {
	case "transformer": // Numaflow would wait without end for the answer to its next request
		cmp.Or(c.containers[vertex+".numa"], c.containers[c.name+".numa"]).kill()
	case "numa":
		log := filepath.Join(c.root, vertex+"-0/numaflow/pbq")
		unfinished, _ := filepath.Glob(log + "/*.wal")
		for _, segment := range unfinished { // a reducer's next container would not replay these
			check(c.t, os.Rename(segment, segment+".frozen"))
		}
		_ = os.Remove(filepath.Join(log, vertex+"-0")) // and it would wait five minutes for this file to go
	}
	return wasRunning
}

// These are the controller's defaults, but for one replica, and for ackWait: what a killed reader held comes again after 60 s there.
const bufferSettings = `
stream: {retention: 0, maxMsgs: 100000, maxAge: 72h, maxBytes: -1, storage: 0, replicas: 1, duplicates: 60s}
consumer: {ackWait: 5s, maxAckPending: 25000}
otBucket: {maxValueSize: 0, history: 1, ttl: 3h, maxBytes: 0, storage: 0, replicas: 1}
procBucket: {maxValueSize: 0, history: 1, ttl: 72h, maxBytes: 0, storage: 0, replicas: 1}
`

func (c *cluster) startJetStream() {
	host, port := "127.0.0.1", conformance.FreePort(c.t)
	c.jetStream = net.JoinHostPort(host, port)
	c.start("jetstream", nil, nil, program(c.t, "nats-server"), "-js", "-a", host, "-p", port, "-sd", filepath.Join(c.root, "jetstream"))
	await(c.t, "JetStream", func() bool {
		connection, err := net.Dial("tcp", c.jetStream)
		return err == nil && connection.Close() == nil
	})

	buffers, buckets := c.buffersAndBuckets()
	create := exec.Command(program(c.t, "numaflow"), "isbsvc-create", "--isbsvc-type=jetstream", "--buffers="+strings.Join(buffers, ","), "--buckets="+strings.Join(buckets, ","))
	create.Env = environment(map[string]string{
		"NUMAFLOW_PIPELINE_NAME": c.name, "NUMAFLOW_ISBSVC_CONFIG": encoded(object{"jetstream": object{"streamConfig": bufferSettings}}),
		"NUMAFLOW_ISBSVC_JETSTREAM_URL": c.jetStream, "NUMAFLOW_ISBSVC_JETSTREAM_USER": "", "NUMAFLOW_ISBSVC_JETSTREAM_PASSWORD": "",
	})
	if output, err := create.CombinedOutput(); err != nil {
		c.t.Fatalf("isbsvc-create: %v\n%s", err, output)
	}
}
