package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// plugin is one of Logstash's while its options are rewritten into those of our node.
type plugin struct {
	*importer
	at        logstash.Position
	name      string
	title     string // "the file input"
	options   []option
	container *container
}

type option struct {
	logstash.Entry
	written string // its name in the configuration
}

func (im *importer) newPlugin(from *logstash.Plugin, section string, c *container) *plugin {
	p := &plugin{importer: im, at: from.At, name: from.Name, title: "the " + from.Name + " " + section, container: c}
	for _, entry := range logstash.Merge(from.Options) {
		p.options = append(p.options, option{entry, entry.Name})
	}
	return p
}

func (p *plugin) find(name string) *option {
	if i := slices.IndexFunc(p.options, func(o option) bool { return o.Name == name }); i >= 0 {
		return &p.options[i]
	}
	return nil
}

// text returns an option's text, or "".
func (p *plugin) text(name string) string {
	if o := p.find(name); o != nil {
		return o.Value.Text
	}
	return ""
}

// take removes an option and returns it, or nil.
func (p *plugin) take(name string) *option {
	o := p.find(name)
	if o == nil {
		return nil
	}
	taken := *o
	p.options = slices.DeleteFunc(p.options, func(o option) bool { return o.Name == name })
	return &taken
}

// choose removes an option that decides what is written, so that its value must be known now.
// Without the option, the first choice holds.
func (p *plugin) choose(name string, choices ...string) string {
	o := p.take(name)
	if o == nil {
		return choices[0]
	}
	if !slices.Contains(choices, o.Value.Text) {
		p.refuse(o, "is supported only as "+strings.Join(choices, " or "))
	}
	return o.Value.Text
}

func (p *plugin) isSet(name string) bool {
	return p.choose(name, "false", "true") == "true"
}

// fill gives an option that is not there a value.
func (p *plugin) fill(name, value string) {
	if p.find(name) == nil {
		p.options = append(p.options, option{logstash.Entry{At: p.at, Name: name, Value: logstash.Value{Text: value}}, name})
	}
}

func (p *plugin) rename(theirs, ours string) {
	if o := p.find(theirs); o != nil && p.find(ours) == nil {
		o.Name = ours
	}
}

// needless removes options that change no event, and says so.
func (p *plugin) needless(why string, names ...string) {
	for _, name := range names {
		if o := p.take(name); o != nil {
			p.notef(o.At, "%s: %s is left out: %s", p.title, o.written, why)
		}
	}
}

// lacks refuses options, with what to do instead.
func (p *plugin) lacks(advice string, names ...string) {
	for _, name := range names {
		if o := p.take(name); o != nil {
			p.refuse(o, "is not supported: "+advice)
		}
	}
}

func (p *plugin) refuse(o *option, why string) {
	p.errorf(o.At, "%s: %s %s", p.title, o.written, why)
}

func (p *plugin) note(message string) {
	p.notef(p.at, "%s: %s", p.title, message)
}

func (p *plugin) usesECS() bool {
	if p.find("ecs_compatibility") == nil {
		return p.ECS
	}
	return p.choose("ecs_compatibility", "disabled", "v1", "v8") != "disabled"
}

// definition returns our node of the plugin's name, or nil.
func (p *plugin) definition(kind node.Kind) *node.Definition {
	definition, _ := p.Catalog.Find(kind, p.name)
	if instead(kind, p.name) != "" {
		return nil
	}
	return definition
}

func (p *plugin) absence(kind node.Kind) string {
	message := fmt.Sprintf("%s is not supported", p.title)
	if advice := instead(kind, p.name); advice != "" {
		return message + ": " + advice
	}
	return message + config.Suggest(p.name, p.Catalog.Names(kind))
}

// vertexName is the plugin's id, if it has one.
func (p *plugin) vertexName(otherwise string) string {
	id := p.text("id")
	p.take("id")
	return p.unique(cmp.Or(dnsLabel(id, maxVertexName), dnsLabel(otherwise, maxVertexName)))
}

// setting is an option that our node has.
type setting struct {
	option
	syntax string
}

// settings ends the rewriting: it refuses every option that the node lacks.
func (p *plugin) settings(definition *node.Definition) []setting {
	p.dropCommon()
	syntaxes, names := map[string]string{}, []string(nil)
	for _, o := range slices.Concat(definition.Options, node.CommonOptions(definition.Kind)) {
		syntaxes[strings.ToLower(o.Name)], names = o.Syntax, append(names, strings.ToLower(o.Name))
	}
	var settings []setting
	for _, o := range p.options {
		syntax, known := syntaxes[o.Name]
		if !known {
			p.refuse(&o, "is not supported"+config.Suggest(o.Name, names))
			continue
		}
		if o.Value.Kind == logstash.List && strings.HasPrefix(syntax, "hash") {
			o.Value = o.Value.AsHash()
		} else if len(o.Value.Items) == 1 && !strings.HasPrefix(syntax, "list") {
			o.Value = o.Value.Items[0]
		}
		settings = append(settings, setting{o, syntax})
	}
	return settings
}

// refuseRest ends the rewriting for a codec, or for one of Numaflow's built-ins.
func (p *plugin) refuseRest() {
	p.dropCommon()
	for _, o := range p.options {
		p.refuse(&o, "is not supported")
	}
}

func (p *plugin) dropCommon() {
	p.usesECS()
	p.needless("Numaflow's replicas do this", "workers", "threads")
	p.needless("NUMASTASH_METRICS_ADDR turns metrics on", "enable_metric")
	p.needless("no filter holds events back", "periodic_flush")
}
