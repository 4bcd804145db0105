package importer

import (
	"cmp"
	"maps"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/internal/pipeline/short"
	y "github.com/numastash/numastash/pkg/internal/sys/yamltree"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// instead says what to use for a plugin that we lack.
func instead(kind node.Kind, name string) string {
	switch string(kind) + " " + name {
	case "filter aggregate", "filter elapsed":
		return "a filter cannot send on a timer; use the aggregate reducer"
	case "filter multiline":
		return "use the multiline codec on the input"
	case "filter jdbc_static":
		return "use the sql filter"
	case "filter http":
		return "the jq filter can fetch"
	default:
		return ""
	}
}

// absentPlugin stands for the input or output of a configuration that has none.
const absentPlugin = "missing"

func (im *importer) missingSection(section string) []logstash.Statement {
	whole := cmp.Or(im.At, config.Position{File: im.Origin})
	if !im.Placeholders {
		im.Errorf(whole, "there is no %s; --placeholders puts one in", section)
		return nil
	}
	return []logstash.Statement{&logstash.Plugin{At: whole, Name: absentPlugin}}
}

// lack reports that no node stands for the plugin.
func (p *plugin) lack(err error) {
	if p.im.Placeholders {
		p.Errorf(p.At, "%v", err)
	} else {
		p.Errorf(p.At, "%v (or import with --placeholders)", err)
	}
}

// attempt imports one plugin. If that fails and a placeholder is to take its place,
// it undoes the attempt, turns the errors into notes, and returns false.
func (im *importer) attempt(importPlugin func()) bool {
	if !im.Placeholders {
		importPlugin()
		return true
	}
	before, names, required, readsStdin := *im.remarks, maps.Clone(im.names), maps.Clone(im.required), im.readsStdin
	before.said = maps.Clone(before.said)
	importPlugin()
	failures := im.errors[len(before.errors):]
	if len(failures) == 0 {
		return true
	}
	*im.remarks, im.names, im.required, im.readsStdin = before, names, required, readsStdin
	im.notes = append(im.notes, failures...)
	return false
}

// placeholder returns one of Numaflow's built-ins. No option is carried over, since nothing says which are secret.
func (im *importer) placeholder(from *logstash.Plugin, section, name, effect string) *part {
	title := "the " + from.Name + " " + section
	p := &part{at: from.At, name: im.unique(short.Label("placeholder-"+from.Name, maxPartName)), node: builtIn(name)}
	p.comment = "PLACEHOLDER for " + title + " at " + from.At.String() + ". It " + effect + "."
	im.Notef(from.At, "the vertex %s stands in for %s, and %s: replace it", p.name, title, effect)
	return p
}

// placeholderStep tags the events that a filter would have changed.
func (im *importer) placeholderStep(from *logstash.Plugin) *yaml.Node {
	tag := "_placeholder_" + strings.ReplaceAll(short.Label(from.Name, maxPartName), "-", "_")
	made := mutate(y.Entry("add_tag", y.Texts(tag)))
	made.HeadComment = y.Comment("PLACEHOLDER for the " + from.Name + " filter at " + from.At.String() + ".")
	im.Notef(from.At, "a step that only adds the tag %s stands in for the %s filter: replace it", tag, from.Name)
	return made
}
