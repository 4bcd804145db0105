// Package importer turns a Logstash configuration into a Pipeline or MonoVertex that treats events alike.
package importer

import (
	"cmp"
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
	// Placeholders puts one of Numaflow's built-ins in the place of each input and output that we lack.
	Placeholders bool
	// ECS and Escapes are Logstash's pipeline.ecs_compatibility and config.support_escapes.
	ECS, Escapes bool
}

// Result is an imported configuration.
type Result struct {
	YAML []byte
	// Notes say where the result differs from Logstash, and what to create for it.
	Notes []pipeline.Finding
}

type importer struct {
	Options
	*remarks
	readsStdin bool
	parsesJSON bool // so that an event may bring a @metadata of its own
	files      []logstash.File
	names      map[string]int // how often each name of a vertex or key was asked for
}

// remarks are about places in the configuration.
type remarks struct {
	notes, errors []pipeline.Finding
	said          map[string]bool // the notes' messages
}

// Import returns the resource, or everything that stands in its way, joined.
func Import(files []logstash.File, options Options) (*Result, error) {
	parsed, err := logstash.Parse(files, options.Escapes)
	if err != nil {
		return nil, err
	}
	im := &importer{Options: options, files: files, remarks: &remarks{said: map[string]bool{}}, names: map[string]int{}}
	im.Name = cmp.Or(dnsLabel(im.Name, maxResourceName), "logstash")
	filters := &vertex{name: im.unique("filter"), container: &container{command: "map", node: "chain"}}
	inputs := im.inputs(parsed.Inputs, filters)
	filters.steps = append(filters.steps, im.steps(parsed.Filters, filters.container)...)
	outputs := im.outputs(parsed.Outputs, filters)
	if im.errors == nil {
		im.finishChain(filters.container, filters.steps)
	}
	if im.errors != nil {
		return nil, pipeline.Join(pipeline.Sorted(im.errors), nil)
	}
	return &Result{YAML: im.write(inputs, filters, outputs), Notes: pipeline.Sorted(im.notes)}, nil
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
func (im *importer) unique(name string) string {
	im.names[name]++
	if im.names[name] > 1 {
		return im.unique(fmt.Sprint(name, "-", im.names[name]))
	}
	return name
}

// Two such names, a number and Numaflow's "-headless" fit into a DNS label.
const maxResourceName, maxVertexName = 22, 26

// dnsLabel returns "" for a text without a letter.
func dnsLabel(text string, length int) string {
	label := strings.TrimLeft(regexp.MustCompile(`[^a-z0-9]+`).ReplaceAllString(strings.ToLower(text), "-"), "-0123456789")
	return strings.TrimRight(label[:min(len(label), length)], "-")
}
