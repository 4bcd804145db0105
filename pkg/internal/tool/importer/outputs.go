package importer

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	y "github.com/numastash/numastash/pkg/internal/sys/yamltree"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// addOutputs walks the outputs, which an event reaches if it meets all the conditions.
func (im *importer) addOutputs(statements []logstash.Statement, conditions []string) {
	for _, statement := range statements {
		switch s := statement.(type) {
		case *logstash.Plugin:
			for _, output := range im.output(s) {
				if im.Mono && im.outputs != nil {
					im.Errorf(s.At, "a MonoVertex has one sink: leave out --mono")
				}
				output.inputs = []input{{im.filters, strings.Join(conditions, " and ")}}
				im.outputs = append(im.outputs, output)
			}
		case *logstash.Branch:
			holds := im.condition(s)
			im.addOutputs(s.Then, append(slices.Clip(conditions), holds))
			im.addOutputs(s.Else, append(slices.Clip(conditions), "!"+holds))
		}
	}
}

func (im *importer) output(output *logstash.Plugin) []*part {
	p := im.newPlugin(output, "output")
	if isLink(output) {
		return p.linkSinks()
	}
	if !im.attempt(p.sink) {
		return []*part{im.placeholder(output, "output", "log", "only logs events")}
	}
	return []*part{p.part}
}

// joinOutputs needs the parts of all pipelines to be made.
func (im *importer) joinOutputs() {
	if im.parsesJSON {
		im.filters.steps = append(im.filters.steps, im.metadataSteps()...)
	}
	for _, output := range im.outputs {
		if output.isLink {
			im.joinLink(output)
		} else {
			im.sinks = append(im.sinks, output)
		}
	}
}

// metadataSteps keep a @metadata that came in JSON from the sinks. To us it is data, which they would write.
// Its name means our own @metadata while that has fields, and else the one in the JSON.
func (im *importer) metadataSteps() []*yaml.Node {
	const metadata, first, second = "@metadata", "@first_metadata", "@second_metadata"
	readsIt := func(output *part) bool {
		return output.readsMetadata || output.isLink || strings.Contains(output.inputs[0].condition, metadata)
	}
	if !slices.ContainsFunc(im.outputs, readsIt) {
		remove := mutate(y.Entry("remove_field", y.Texts(metadata, metadata)))
		remove.HeadComment = "numastash's own, and then one that came in the JSON, which Logstash would not write either."
		return []*yaml.Node{remove}
	}
	join := mutate(assign("rename", metadata, second), assign("merge", second, first), assign("copy", second, first), y.Entry("remove_field", y.Texts(second)))
	steps := []*yaml.Node{mutate(assign("rename", metadata, first)), branch("["+metadata+"]", join), mutate(assign("rename", first, metadata))}
	steps[0].HeadComment = "A @metadata that came in the JSON joins numastash's own, which no sink writes."
	return steps
}

func (p *plugin) sink() {
	v := p.part
	v.readsMetadata = slices.ContainsFunc(p.Options, func(o logstash.Option) bool { return mentions(o.Value, "metadata") })
	if p.Name == "null" {
		v.name, v.node = p.partName("null-out"), builtIn("blackhole")
		p.refuseRest()
		return
	}
	definition, rules, err := p.lookUp(node.KindSink)
	if err != nil {
		p.lack(err)
		return
	}
	v.name = p.partName(p.Name + "-out")
	if rules.Codec != "" {
		p.encoding(rules.Codec)
	}
	p.rewrite(rules)
	if destination := strings.ReplaceAll(p.Text(rules.Destination), "%{+", ""); strings.Contains(destination, "%{") || strings.Contains(destination, "#{") {
		p.Note("an event without a value for a %{field} or #{variable} in " + p.Find(rules.Destination).Written + " goes to the pod's log, where Logstash would use the text as it stands")
		p.FallsBack = true
	}
	if p.FallsBack {
		v.keys = append(v.keys, y.Entry("fallback", y.Map(builtIn("log")))...)
	}
	p.configure(definition)
}

func mentions(v logstash.Value, word string) bool {
	return strings.Contains(v.Text, word) ||
		slices.ContainsFunc(v.Items, func(item logstash.Value) bool { return mentions(item, word) }) ||
		slices.ContainsFunc(v.Entries, func(e logstash.Entry) bool { return e.Name == word || mentions(e.Value, word) })
}
