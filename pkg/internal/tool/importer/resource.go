package importer

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	imageGroup = "65532"
	stateRoot  = "/var/lib/numastash"
)

// KeepState gives the vertex a store on a volume of its own.
func (p *plugin) KeepState() {
	v := p.vertex
	p.OneReplica = true
	v.stateURL, v.claim = "file://"+stateRoot, p.im.Name+"-"+v.name
	p.Notef(p.At, "create the PersistentVolumeClaim %s for the state of %s (for run, pass --state DIR)", v.claim, p.Title)
}

func (all *installation) write() []byte {
	kind, spec := "Pipeline", all.pipelineSpec
	if all.Mono {
		kind, spec = "MonoVertex", all.monoVertexSpec
	}
	resource := newResource("numaflow.numaproj.io/v1alpha1", kind, all.Name, entry("spec", spec()))
	resource.HeadComment = comment("Imported from " + all.Origin + ".")
	documents := []string{encode(resource)}
	var containers []*container
	for _, v := range all.vertices {
		containers = append(containers, v.container, v.transformer)
		if v.container != nil && v.container.ports != nil {
			documents = append(documents, encode(all.service(v)))
		}
	}
	for _, m := range configMapsOf(containers...) {
		documents = append(documents, encode(m.resource()))
	}
	return []byte(strings.Join(documents, "---\n"))
}

func newResource(apiVersion, kind, name string, body []*yaml.Node) *yaml.Node {
	return mapping(entry("apiVersion", text(apiVersion)), entry("kind", text(kind)), entry("metadata", under("name", text(name))), body)
}

// service leads senders inside the cluster to a listener.
func (all *installation) service(v *vertex) *yaml.Node {
	const label = "numaflow.numaproj.io/"
	selector := mapping(entry(label+"pipeline-name", text(all.Name)), entry(label+"vertex-name", text(v.name)))
	if all.Mono {
		selector = under(label+"mono-vertex-name", text(all.Name))
	}
	ports := list()
	for _, port := range v.container.ports {
		number, protocol, _ := strings.Cut(port, "/")
		name := strings.ToLower(protocol) + "-" + number
		ports.Content = append(ports.Content, inline(mapping(entry("name", text(name)), entry("port", bare(number)), entry("protocol", text(protocol)))))
	}
	name := cmp.Or(v.service, all.Name+"-"+v.name+"-senders")
	return newResource("v1", "Service", name, entry("spec", mapping(entry("selector", selector), entry("ports", ports))))
}

func comment(text string) string {
	return strings.Join(strings.Fields(strings.ToValidUTF8(text, "?")), " ")
}

func (all *installation) pipelineSpec() *yaml.Node {
	vertices, edges := list(), list()
	for _, v := range all.vertices {
		n := mapping(entry("name", text(v.name)), workload(v), all.role(v))
		n.HeadComment = comment(v.comment)
		vertices.Content = append(vertices.Content, n)
	}
	for _, e := range all.edges {
		n := mapping(entry("from", text(e.from.name)), entry("to", text(e.to.name)))
		if e.skipTag == "" {
			inline(n)
		} else {
			tags := mapping(entry("operator", text("not")), entry("values", list(text(e.skipTag))))
			n.Content = append(n.Content, entry("conditions", inline(under("tags", tags)))...)
		}
		edges.Content = append(edges.Content, n)
	}
	return mapping(entry("vertices", vertices), entry("edges", edges))
}

func (all *installation) monoVertexSpec() *yaml.Node {
	spec := mapping(workload(all.vertices...))
	for _, v := range all.vertices {
		role := all.role(v)
		role[0].HeadComment = comment(v.comment)
		spec.Content = append(spec.Content, role...)
	}
	return spec
}

// workload returns the scale and volumes of the pod that holds the vertices.
func workload(vertices ...*vertex) (entries []*yaml.Node) {
	if slices.ContainsFunc(vertices, func(v *vertex) bool { return v.single }) {
		entries = entry("scale", inline(mapping(entry("min", bare("1")), entry("max", bare("1")))))
	}
	volumes := list()
	var containers []*container
	for _, v := range vertices {
		containers = append(containers, v.container, v.transformer)
		if v.claim != "" {
			claim := entry("persistentVolumeClaim", under("claimName", text(v.claim)))
			volumes.Content = append(volumes.Content, inline(mapping(entry("name", text(v.name+"-state")), claim)))
		}
	}
	keepsState := volumes.Content != nil
	for _, m := range configMapsOf(containers...) {
		volumes.Content = append(volumes.Content, inline(mapping(entry("name", text(m.name)), entry("configMap", under("name", text(m.name))))))
	}
	if volumes.Content != nil {
		entries = append(entries, entry("volumes", volumes)...)
	}
	if keepsState {
		// A new volume belongs to root, and the image's user could not write to it.
		entries = append(entries, entry("securityContext", inline(under("fsGroup", bare(imageGroup))))...)
	}
	return entries
}

func (all *installation) role(v *vertex) []*yaml.Node {
	n := v.builtIn
	if n == nil {
		var mounts []*yaml.Node
		if v.stateURL != "" {
			v.container.declare(variable{name: "STATE_URL", value: v.stateURL})
		}
		if v.claim != "" {
			mounts = append(mounts, mount(v.name+"-state", stateRoot))
		}
		n = all.container(v.container, mounts...)
		if v.role != "udf" {
			n = under("ud"+v.role, n)
		}
	}
	if v.transformer != nil {
		n.Content = append(n.Content, entry("transformer", all.container(v.transformer))...)
	}
	if v.fallsBack {
		n.Content = append(n.Content, entry("fallback", inline(under("log", mapping())))...)
	}
	return entry(v.role, n)
}

func mount(volume, path string) *yaml.Node {
	return inline(mapping(entry("name", text(volume)), entry("mountPath", text(path))))
}

func (all *installation) container(c *container, mounts ...*yaml.Node) *yaml.Node {
	image := "numastash:" + cmp.Or(c.imageTag, "latest")
	n, env := mapping(entry("image", text(image)), entry("args", inline(list(text(c.command), text(c.node))))), list()
	for _, v := range c.env {
		env.Content = append(env.Content, all.variable(v))
	}
	if env.Content != nil {
		n.Content = append(n.Content, entry("env", env)...)
	}
	for _, m := range configMapsOf(c) {
		mounts = append(mounts, mount(m.name, m.mountPath()))
	}
	if mounts != nil {
		n.Content = append(n.Content, entry("volumeMounts", list(mounts...))...)
	}
	return under("container", n)
}

func (all *installation) variable(v variable) *yaml.Node {
	name, value := entry("name", text(v.name)), block(v.value)
	switch {
	case v.isPodName:
		return mapping(name, entry("valueFrom", inline(under("fieldRef", under("fieldPath", text("metadata.name"))))))
	case v.secretKey != "":
		ref := mapping(entry("name", text(all.Name)), entry("key", text(v.secretKey)))
		if v.optional {
			ref.Content = append(ref.Content, entry("optional", bare("true"))...)
		}
		return mapping(name, entry("valueFrom", inline(under("secretKeyRef", ref))))
	case value.Style == yaml.LiteralStyle:
		return mapping(name, entry("value", value))
	default:
		return fitted(mapping(name, entry("value", value)))
	}
}
