// Package importer turns a Logstash configuration into a Pipeline or MonoVertex that treats events alike.
package importer

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// Options say what to write.
type Options struct {
	Catalog node.Catalog
	// Origin names the configuration as a whole, and Name the resource.
	Origin, Name string
	Mono         bool
	// Placeholders puts a marked stand-in in the place of each plugin that cannot be imported.
	Placeholders bool
	Paths        logstash.Paths
	// Patterns are the folders of pattern files that Logstash loads without a patterns_dir.
	Patterns []string
}

// Result is an imported configuration.
type Result struct {
	// YAML is the resource, and then the Services and ConfigMaps that it needs.
	YAML []byte
	// Notes say where the result differs from Logstash, and what to create for it.
	Notes []pipeline.Finding
}

// installation is all the pipelines, which become one resource.
type installation struct {
	Options
	*remarks
	pipelines  []*importer
	vertices   []*vertex
	edges      []edge
	links      links
	configMaps []*configMap
	readsStdin bool
	parsesJSON bool           // so that an event may bring a @metadata of its own
	names      map[string]int // how often each name of a vertex or key was asked for
}

// importer makes the vertices of one pipeline.
type importer struct {
	*installation
	logstash.Pipeline
	parsed         *logstash.Config
	filters        *vertex
	sources, sinks []*vertex
}

// remarks are about places in the configuration.
type remarks struct {
	notes, errors []pipeline.Finding
	said          map[string]bool // the notes' messages
}

// Import returns the resource, or everything that stands in its way, joined.
func Import(pipelines []logstash.Pipeline, options Options) (*Result, error) {
	all := &installation{Options: options, remarks: &remarks{said: map[string]bool{}}, names: map[string]int{}}
	all.Name = cmp.Or(dnsLabel(all.Name, maxResourceName), "logstash")
	var errs []error
	for _, p := range pipelines {
		parsed, err := logstash.Parse(p.Files, p.Escapes)
		all.pipelines = append(all.pipelines, &importer{installation: all, Pipeline: p, parsed: parsed})
		errs = append(errs, err)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	all.findLinks()
	for _, im := range all.pipelines {
		im.makeVertices()
	}
	for _, im := range all.pipelines {
		im.joinVertices()
	}
	if all.errors == nil {
		all.finishChains()
	}
	if all.Mono && len(all.vertices) > 3 && all.errors == nil {
		all.Errorf(config.Position{File: all.Origin}, "a MonoVertex has one source, one chain and one sink: leave out --mono")
	}
	if all.errors != nil {
		return nil, pipeline.Join(pipeline.Sorted(all.errors), nil)
	}
	return &Result{YAML: all.write(), Notes: pipeline.Sorted(all.notes)}, nil
}

func (im *importer) makeVertices() {
	if im.Tuning != nil {
		im.Notef(im.At, "%s: left out, since Numaflow has its own workers, batches and buffers", strings.Join(im.Tuning, ", "))
	}
	im.filters = newChain(im.unique(cmp.Or(dnsLabel(im.ID, maxVertexName), "filter")))
	inputs, filters := im.moveToCodec(im.parsed.Inputs, im.parsed.Filters)
	im.inputs(inputs)
	im.filters.steps = append(im.filters.steps, im.steps(filters, im.filters.container)...)
	im.outputs(im.parsed.Outputs)
}

// joinVertices needs those of all pipelines to be made.
func (im *importer) joinVertices() {
	for _, v := range im.sources {
		im.vertices = append(im.vertices, v)
		im.edges = append(im.edges, edge{from: v, to: im.filters})
	}
	im.vertices = append(im.vertices, im.filters)
	if im.parsesJSON {
		im.removeMetadata()
	}
	for _, v := range im.sinks {
		im.joinOutput(v)
	}
}

// Errorf fails the import.
func (r *remarks) Errorf(at config.Position, format string, args ...any) {
	r.errors = append(r.errors, pipeline.Finding{At: at, Message: fmt.Sprintf(format, args...)})
}

// Notef says each thing once, at the first place that it holds for.
func (r *remarks) Notef(at config.Position, format string, args ...any) {
	if message := fmt.Sprintf(format, args...); !r.said[message] {
		r.said[message] = true
		r.notes = append(r.notes, pipeline.Finding{At: at, Message: message})
	}
}

// unique numbers a name from its second use on.
func (all *installation) unique(name string) string {
	all.names[name]++
	if all.names[name] > 1 {
		return all.unique(fmt.Sprint(name, "-", all.names[name]))
	}
	return name
}

// vertexName puts the pipeline's id before a name, where there are several pipelines.
func (im *importer) vertexName(name string) string {
	if len(im.pipelines) > 1 {
		name = dnsLabel(im.ID, maxVertexName/2) + "-" + name
	}
	return im.unique(dnsLabel(name, maxVertexName))
}

// Two such names, a number and Numaflow's "-headless" fit into a DNS label.
const maxResourceName, maxVertexName = 22, 26

// dnsLabel returns "" for a text without a letter.
func dnsLabel(text string, length int) string {
	label := strings.TrimLeft(regexp.MustCompile(`[^a-z0-9]+`).ReplaceAllString(strings.ToLower(text), "-"), "-0123456789")
	return strings.TrimRight(label[:min(len(label), length)], "-")
}
