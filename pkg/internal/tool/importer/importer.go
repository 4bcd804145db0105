// Package importer turns a Logstash configuration into a Pipeline or MonoVertex that treats events alike.
package importer

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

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
	Notes []Remark
}

// Remark is a note or an error about a place in the configuration.
type Remark struct {
	At      logstash.Position
	Message string
}

func (r Remark) Error() string {
	return r.At.String() + ": " + r.Message
}

type importer struct {
	Options
	readsStdin    bool
	parsesJSON    bool // so that an event may bring a @metadata of its own
	files         []logstash.File
	notes, errors []Remark
	said          map[string]bool // the notes' messages
	names         map[string]int  // how often each name of a vertex or key was asked for
}

// Import returns the resource, or everything that stands in its way, joined.
func Import(files []logstash.File, options Options) (*Result, error) {
	config, err := logstash.Parse(files, options.Escapes)
	if err != nil {
		return nil, err
	}
	im := &importer{Options: options, files: files, said: map[string]bool{}, names: map[string]int{}}
	im.Name = cmp.Or(dnsLabel(im.Name, maxResourceName), "logstash")
	filters := &vertex{name: im.unique("filter"), container: &container{command: "map", node: "chain"}}
	inputs := im.inputs(config.Inputs, filters)
	filters.steps = append(filters.steps, im.steps(config.Filters, filters.container)...)
	outputs := im.outputs(config.Outputs, filters)
	if im.errors == nil {
		im.finishChain(filters.container, filters.steps)
	}
	if im.errors != nil {
		var errs []error
		for _, remark := range sorted(im.errors) {
			errs = append(errs, remark)
		}
		return nil, errors.Join(errs...)
	}
	return &Result{YAML: im.write(inputs, filters, outputs), Notes: sorted(im.notes)}, nil
}

func sorted(remarks []Remark) []Remark {
	slices.SortStableFunc(remarks, func(a, b Remark) int {
		return cmp.Or(cmp.Compare(a.At.File, b.At.File), cmp.Compare(a.At.Line, b.At.Line))
	})
	return slices.Compact(remarks)
}

func (im *importer) Errorf(at logstash.Position, format string, args ...any) {
	im.errors = append(im.errors, Remark{at, fmt.Sprintf(format, args...)})
}

// Notef says each thing once, at the first place that it holds for.
func (im *importer) Notef(at logstash.Position, format string, args ...any) {
	if message := fmt.Sprintf(format, args...); !im.said[message] {
		im.said[message] = true
		im.notes = append(im.notes, Remark{at, message})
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
