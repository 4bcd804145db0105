package importer

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
)

// vertex is a source, the filters or a sink: a numastash node, or else one of Numaflow's built-ins.
type vertex struct {
	at                     config.Position
	name, comment          string
	container, transformer *container
	builtIn                *yaml.Node
	steps                  []*yaml.Node
	single                 bool // it must have one replica
	stateURL, claim        string
	skipIf, skipTag        string // which events a sink does not get
	readsMetadata          bool
	fallsBack              bool
}

const (
	image      = "numastash:latest"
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

func (im *importer) write(inputs []*vertex, filters *vertex, outputs []*vertex) []byte {
	kind, spec := "Pipeline", pipelineSpec
	if im.Mono {
		kind, spec = "MonoVertex", monoVertexSpec
	}
	resource := mapping(
		entry("apiVersion", text("numaflow.numaproj.io/v1alpha1")), entry("kind", text(kind)),
		entry("metadata", under("name", text(im.Name))), entry("spec", spec(im, inputs, filters, outputs)))
	resource.HeadComment = comment("Imported from " + im.Origin + ".")
	return []byte(encode(resource))
}

func comment(text string) string {
	return strings.Join(strings.Fields(strings.ToValidUTF8(text, "?")), " ")
}

func pipelineSpec(im *importer, inputs []*vertex, filters *vertex, outputs []*vertex) *yaml.Node {
	vertices, edges := list(), list()
	add := func(v *vertex, role []*yaml.Node) {
		n := mapping(entry("name", text(v.name)), workload(v), role)
		n.HeadComment, vertices.Content = comment(v.comment), append(vertices.Content, n)
	}
	join := func(from, to *vertex) {
		edge := mapping(entry("from", text(from.name)), entry("to", text(to.name)))
		if to.skipTag == "" {
			inline(edge)
		} else {
			tags := mapping(entry("operator", text("not")), entry("values", list(text(to.skipTag))))
			edge.Content = append(edge.Content, entry("conditions", inline(under("tags", tags)))...)
		}
		edges.Content = append(edges.Content, edge)
	}
	for _, v := range inputs {
		add(v, im.role("source", v))
		join(v, filters)
	}
	add(filters, im.role("udf", filters))
	for _, v := range outputs {
		add(v, im.role("sink", v))
		join(filters, v)
	}
	return mapping(entry("vertices", vertices), entry("edges", edges))
}

func monoVertexSpec(im *importer, inputs []*vertex, filters *vertex, outputs []*vertex) *yaml.Node {
	source, sink := im.role("source", inputs[0]), im.role("sink", outputs[0])
	source[0].HeadComment, sink[0].HeadComment = comment(inputs[0].comment), comment(outputs[0].comment)
	return mapping(workload(inputs[0], outputs[0]), source, im.role("udf", filters), sink)
}

// workload returns the scale and volumes of the pod that holds the vertices.
func workload(vertices ...*vertex) (entries []*yaml.Node) {
	if slices.ContainsFunc(vertices, func(v *vertex) bool { return v.single }) {
		entries = entry("scale", inline(mapping(entry("min", bare("1")), entry("max", bare("1")))))
	}
	volumes := list()
	for _, v := range vertices {
		if v.claim != "" {
			claim := entry("persistentVolumeClaim", under("claimName", text(v.claim)))
			volumes.Content = append(volumes.Content, inline(mapping(entry("name", text(v.name+"-state")), claim)))
		}
	}
	if volumes.Content != nil {
		entries = append(entries, entry("volumes", volumes)...)
		// A new volume belongs to root, and the image's user could not write to it.
		entries = append(entries, entry("securityContext", inline(under("fsGroup", bare(imageGroup))))...)
	}
	return entries
}

func (im *importer) role(role string, v *vertex) []*yaml.Node {
	n := v.builtIn
	if n == nil {
		if v.stateURL != "" {
			v.container.declare(variable{name: "STATE_URL", value: v.stateURL})
		}
		n = im.container(v.container)
		if v.claim != "" {
			mount := mapping(entry("name", text(v.name+"-state")), entry("mountPath", text(stateRoot)))
			n.Content[1].Content = append(n.Content[1].Content, entry("volumeMounts", list(inline(mount)))...)
		}
		if role != "udf" {
			n = under("ud"+role, n)
		}
	}
	if v.transformer != nil {
		n.Content = append(n.Content, entry("transformer", im.container(v.transformer))...)
	}
	if v.fallsBack {
		n.Content = append(n.Content, entry("fallback", inline(under("log", mapping())))...)
	}
	return entry(role, n)
}

func (im *importer) container(c *container) *yaml.Node {
	n, env := mapping(entry("image", text(image)), entry("args", inline(list(text(c.command), text(c.node))))), list()
	for _, v := range c.env {
		env.Content = append(env.Content, im.variable(v))
	}
	if env.Content != nil {
		n.Content = append(n.Content, entry("env", env)...)
	}
	return under("container", n)
}

func (im *importer) variable(v variable) *yaml.Node {
	name, value := entry("name", text(v.name)), text(v.value)
	switch {
	case v.isPodName:
		return mapping(name, entry("valueFrom", inline(under("fieldRef", under("fieldPath", text("metadata.name"))))))
	case v.secretKey != "":
		ref := mapping(entry("name", text(im.Name)), entry("key", text(v.secretKey)))
		if v.optional {
			ref.Content = append(ref.Content, entry("optional", bare("true"))...)
		}
		return mapping(name, entry("valueFrom", inline(under("secretKeyRef", ref))))
	case strings.Contains(v.value, "\n") && v.value[0] > ' ': // the library misplaces white space at a block's start
		value.Style = yaml.LiteralStyle
		return mapping(name, entry("value", value))
	default:
		return fitted(mapping(name, entry("value", value)))
	}
}
