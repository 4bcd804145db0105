package importer

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/internal/pipeline/short"
	y "github.com/numastash/numastash/pkg/internal/sys/yamltree"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// plugin is one of Logstash's on its way to being a node. It is its draft's [logstash.Importer].
type plugin struct {
	logstash.Draft
	*remarks
	im       *importer
	nodeName string     // once it is looked up
	part     *part      // of an input or output
	hidden   *yaml.Node // the options that were taken out to come from the Secret
}

func (im *importer) newPlugin(from *logstash.Plugin, section string) *plugin {
	p := &plugin{remarks: im.remarks, im: im, part: &part{at: from.At}, hidden: y.Map()}
	p.Draft = logstash.Draft{Importer: p, At: from.At, Name: from.Name, Title: "the " + from.Name + " " + section, ECS: im.ECS, Paths: im.Paths, Patterns: im.Patterns}
	for _, entry := range logstash.Merge(from.Options) {
		p.Options = append(p.Options, logstash.Option{Entry: entry, Written: entry.Name})
	}
	return p
}

// lookUp returns the node that the plugin becomes, and how. The error says that there is none.
func (p *plugin) lookUp(kind node.Kind) (*node.Definition, logstash.Import, error) {
	found, rules := p.im.find(kind, p.Name)
	if found != nil && rules.Instead == "" {
		p.nodeName = found.Name
		return found, rules, nil
	}
	if advice := cmp.Or(rules.Instead, instead(kind, p.Name)); advice != "" {
		return nil, rules, fmt.Errorf("%s is not supported: %s", p.Title, advice)
	}
	return nil, rules, fmt.Errorf("%s is not supported%s", p.Title, config.Suggest(p.Name, p.im.Catalog.Names(kind)))
}

// find returns the node for one of Logstash's plugins, or nil. Of two, the later stands.
func (all *installation) find(kind node.Kind, name string) (found *node.Definition, rules logstash.Import) {
	for _, definition := range all.Catalog {
		if definition.Kind != kind {
			continue
		}
		i := slices.IndexFunc(definition.Logstash, func(r logstash.Import) bool { return cmp.Or(r.Name, definition.Name) == name })
		if i >= 0 {
			found, rules = definition, definition.Logstash[i]
		} else if definition.Name == name {
			found, rules = definition, logstash.Import{}
		}
	}
	return found, rules
}

// rewrite sets what has another name or default in Logstash.
func (p *plugin) rewrite(rules logstash.Import) {
	for _, from := range slices.Sorted(maps.Keys(rules.Renamed)) {
		p.Rename(from, rules.Renamed[from])
	}
	if rules.Rewrite != nil {
		rules.Rewrite(&p.Draft)
	}
	p.im.parsesJSON = p.im.parsesJSON || p.ParsesJSON
	if p.NoState {
		p.part.keys = y.Pair("state", "none")
	}
}

// partName is the plugin's id, if it has one.
func (p *plugin) partName(otherwise string) string {
	id := short.Label(p.Text("id"), maxPartName)
	p.Take("id")
	if id != "" {
		return p.im.unique(id)
	}
	return p.im.partName(otherwise)
}

// setting is an option that the node has.
type setting struct {
	logstash.Option
	kind config.Kind
}

// settings ends the rewriting: it refuses every option that the node lacks.
func (p *plugin) settings(definition *node.Definition) []setting {
	p.dropCommon()
	var names []string
	options := map[string]config.Option{}
	for _, o := range slices.Concat(definition.Options(), p.codecOptions(definition), node.CommonOptions(definition.Kind)) {
		name := strings.ToLower(o.Name)
		options[name] = o
		names = append(names, name)
	}
	if _, readsECS := options["ecs_compatibility"]; readsECS && p.ECS {
		p.Default("ecs_compatibility", "v8")
	}
	var settings []setting
	for _, o := range p.Options {
		option, known := options[o.Name]
		kind := option.Type.Kind
		if !known {
			p.Refuse(&o, "is not supported"+config.Suggest(o.Name, names))
			continue
		}
		if o.Value.Kind == logstash.List && kind == config.KindMap {
			o.Value = o.Value.AsHash()
		} else if len(o.Value.Items) == 1 && !takesList(kind) {
			o.Value = o.Value.Items[0]
		}
		if option.NamesFiles() {
			o.Value = p.locate(&o, o.Value)
		}
		settings = append(settings, setting{o, kind})
	}
	return settings
}

// locate returns where the files that an option names are on this machine. One that is not here keeps its path.
func (p *plugin) locate(o *logstash.Option, paths logstash.Value) logstash.Value {
	paths.Items = slices.Clone(paths.Items)
	for i, path := range paths.Items {
		paths.Items[i] = p.locate(o, path)
	}
	here := p.Paths.Locate(logstash.WithDefaults(paths.Text))
	if _, err := os.Stat(here); err == nil {
		p.Settle(o, paths.Text)
		paths.Text = here
	}
	return paths
}

func takesList(kind config.Kind) bool {
	return kind == config.KindList || kind == config.KindUnion
}

// refuseRest ends the rewriting for a codec, or for one of Numaflow's built-ins.
func (p *plugin) refuseRest() {
	p.dropCommon()
	for _, o := range p.Options {
		p.Refuse(&o, "is not supported")
	}
}

func (p *plugin) dropCommon() {
	p.UsesECS()
	p.Ignore("Numaflow's replicas do this", "workers", "threads")
	p.Ignore("NUMASTASH_METRICS_ADDR turns metrics on", "enable_metric")
	p.Ignore("no filter holds events back", "periodic_flush")
}
