// Package importer turns a Logstash configuration into a pipeline that treats events alike.
package importer

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/internal/pipeline/short"
	y "github.com/numastash/numastash/pkg/internal/sys/yamltree"
	"github.com/numastash/numastash/pkg/internal/tool/render"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// Options say what to write.
type Options struct {
	Catalog node.Catalog
	// Origin names the configuration as a whole, and Name the pipeline.
	Origin, Name string
	// Short asks for the short form, and not its rendering.
	Short, Mono bool
	// Placeholders puts a marked stand-in in the place of each plugin that cannot be imported.
	Placeholders bool
	Paths        logstash.Paths
	// Patterns are the folders of pattern files that Logstash loads without a patterns_dir.
	Patterns []string
}

// Result is an imported configuration.
type Result struct {
	YAML []byte
	// Notes say where the result differs from Logstash, and what to create for it.
	Notes []pipeline.Finding
}

// installation is all the pipelines, which become one.
type installation struct {
	Options
	*remarks
	pipelines              []*importer
	sources, stages, sinks []*part
	links                  links
	readsStdin             bool
	parsesJSON             bool            // so that an event may bring a @metadata of its own
	names                  map[string]int  // how often each name of a part or key was asked for
	required               map[string]bool // the variables that only the Secret can give
}

// importer makes the parts of one pipeline.
type importer struct {
	*installation
	logstash.Pipeline
	parsed  *logstash.Config
	filters *part
	outputs []*part
}

// remarks are about places in the configuration.
type remarks struct {
	notes, errors []pipeline.Finding
	said          map[string]bool // the notes' messages
}

// Import returns the resource, or everything that stands in its way, joined.
func Import(pipelines []logstash.Pipeline, options Options) (*Result, error) {
	all := &installation{Options: options, remarks: &remarks{said: map[string]bool{}}, names: map[string]int{}, required: map[string]bool{}}
	all.Name = cmp.Or(short.Label(all.Name, short.MaxNameLength), "logstash")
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
		im.makeParts()
	}
	for _, im := range all.pipelines {
		im.joinOutputs()
	}
	if all.errors != nil {
		return nil, pipeline.Join(pipeline.Sorted(all.errors), nil)
	}
	return all.write()
}

// write renders the short form in any case, since that checks it as a whole.
func (all *installation) write() (*Result, error) {
	form := pipeline.File{Name: all.Origin, Text: []byte(y.Encode(all.shortForm()))}
	shape := short.Pipeline
	if all.Mono {
		shape = short.MonoVertex
	}
	rendered, err := render.Render(form, render.Options{Catalog: all.Catalog, Shape: shape, Comment: all.origin()})
	whole := config.Position{File: all.Origin} // the lines of the short form are not the user's
	for _, err := range config.Split(err) {
		finding, _ := errors.AsType[pipeline.Finding](err)
		all.errors = append(all.errors, pipeline.Finding{At: whole, Vertex: finding.Vertex, Message: cmp.Or(finding.Message, err.Error())})
	}
	if all.errors != nil {
		return nil, pipeline.Join(all.errors, nil)
	}
	if all.Short {
		return &Result{YAML: form.Text, Notes: pipeline.Sorted(all.notes)}, nil
	}
	for _, note := range rendered.Notes {
		all.Notef(whole, "%s", note.Message)
	}
	return &Result{YAML: rendered.YAML, Notes: pipeline.Sorted(all.notes)}, nil
}

func (im *importer) makeParts() {
	if im.Tuning != nil {
		im.Notef(im.At, "%s: left out, since Numaflow has its own workers, batches and buffers", strings.Join(im.Tuning, ", "))
	}
	im.filters = &part{name: im.unique(short.Steps)}
	if len(im.pipelines) > 1 || im.links.hasEdges() {
		im.filters.name = im.unique(cmp.Or(short.Label(im.ID, maxPartName), "filter"))
	}
	inputs, filters := im.moveToCodec(im.parsed.Inputs, im.parsed.Filters)
	im.inputs(inputs)
	im.stages = append(im.stages, im.filters)
	im.filters.steps = append(im.filters.steps, im.steps(filters)...)
	im.addOutputs(im.parsed.Outputs, nil)
	if im.outputs == nil {
		im.addOutputs(im.missingSection("output"), nil)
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

// partName puts the pipeline's id before a name, where there are several pipelines.
func (im *importer) partName(name string) string {
	if len(im.pipelines) > 1 {
		name = short.Label(im.ID, maxPartName/2) + "-" + name
	}
	return im.unique(short.Label(name, maxPartName))
}

// With the pipeline's name, a number and Numaflow's "-headless", such a name fits into a DNS label.
const maxPartName = 26
