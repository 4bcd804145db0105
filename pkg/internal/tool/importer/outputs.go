package importer

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// outputs makes a sink of each output, and ends the filters with the step that chooses among them.
//
// An event is tagged for the sinks that it skips, not for those that it goes to. So what the step
// cannot classify, such as a part of an oversize event, is delivered and not discarded.
func (im *importer) outputs(statements []logstash.Statement) {
	im.addSinks(statements, nil)
	if im.sinks == nil {
		im.addSinks(im.missingSection("output"), nil)
	}
	var rules [][]*yaml.Node
	for i, v := range im.sinks {
		if im.Mono && i > 0 {
			im.Errorf(v.at, "a MonoVertex has one sink: leave out --mono")
		}
		if v.skipIf != "" && len(im.sinks) == 1 {
			im.filters.steps = append(im.filters.steps, branch(v.skipIf, step("drop")))
		} else if v.skipIf != "" {
			v.skipTag = "skip-" + v.name
			rules = append(rules, entry(v.skipTag, text(v.skipIf)))
		}
	}
	if rules != nil {
		route := under("route", under("rules", mapping(rules...)))
		route.HeadComment = "The outputs' conditions: an event goes to every sink that it is not tagged to skip."
		im.filters.steps = append(im.filters.steps, route)
	}
}

// removeMetadata keeps a @metadata that came in JSON from the sinks. To us it is data, which they would write.
func (im *importer) removeMetadata() {
	reader := slices.IndexFunc(im.sinks, func(v *vertex) bool { return v.readsMetadata || v.isLink })
	if reader < 0 {
		remove := step("mutate", entry("remove_field", list(text("@metadata"), text("@metadata"))))
		remove.HeadComment = "numastash's own, and then one that came in the JSON, which Logstash would not write either."
		im.filters.steps = append(im.filters.steps, remove)
	} else if slices.ContainsFunc(im.sinks, func(v *vertex) bool { return !v.isLink }) {
		im.Notef(im.sinks[reader].at, "since this output reads @metadata, one that an event's JSON brings along stays, and is written")
	}
}

// addSinks walks the outputs. An event skips them if it meets any of skipIf.
func (im *importer) addSinks(statements []logstash.Statement, skipIf []string) {
	for _, statement := range statements {
		switch s := statement.(type) {
		case *logstash.Plugin:
			for _, v := range im.output(s) {
				v.role = "sink"
				v.skipIf = strings.Join(skipIf, " or ") // or binds most loosely, so none needs brackets
				im.sinks = append(im.sinks, v)
			}
		case *logstash.Branch:
			holds := im.condition(s, im.filters.container)
			im.addSinks(s.Then, append(slices.Clip(skipIf), "!"+holds))
			im.addSinks(s.Else, append(slices.Clip(skipIf), holds))
		}
	}
}

func (im *importer) output(output *logstash.Plugin) []*vertex {
	p := im.newPlugin(output, "output", &container{command: "sink"})
	if isLink(output) {
		return p.linkSinks()
	}
	if !im.attempt(im.filters.container, func() { p.sink() }) {
		return []*vertex{im.placeholder(output, "output", "log", "only logs events")}
	}
	return []*vertex{p.vertex}
}

func (p *plugin) sink() {
	v := p.vertex
	v.readsMetadata = slices.ContainsFunc(p.Options, func(o logstash.Option) bool { return mentions(o.Value, "metadata") })
	if p.Name == "null" {
		v.name, v.builtIn = p.vertexName("null-out"), under("blackhole", inline(mapping()))
		p.refuseRest()
		return
	}
	definition, rules, err := p.lookUp(node.KindSink)
	if err != nil {
		p.lack(err)
		return
	}
	p.become(definition, "-out")
	if rules.Codec != "" {
		p.encoding(rules.Codec)
	}
	p.rewrite(rules)
	if destination := strings.ReplaceAll(p.Text(rules.Destination), "%{+", ""); strings.Contains(destination, "%{") || strings.Contains(destination, "#{") {
		p.Note("an event without a value for a %{field} or #{variable} in " + p.Find(rules.Destination).Written + " goes to the pod's log, where Logstash would use the text as it stands")
		p.FallsBack = true
	}
	if p.FallsBack {
		p.Default("on_reject", "fallback")
		v.fallsBack = true
	}
	p.configure(definition)
}

func mentions(v logstash.Value, word string) bool {
	return strings.Contains(v.Text, word) ||
		slices.ContainsFunc(v.Items, func(item logstash.Value) bool { return mentions(item, word) }) ||
		slices.ContainsFunc(v.Entries, func(e logstash.Entry) bool { return e.Name == word || mentions(e.Value, word) })
}
