package importer

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	y "github.com/numastash/numastash/pkg/internal/sys/yamltree"
	"github.com/numastash/numastash/pkg/lang/condition"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// inputs makes a source of each input. What Logstash's inputs do to an event becomes steps: the
// first ones of the filters if there is one input, and else each source's own.
func (im *importer) inputs(statements []logstash.Statement) {
	inputs := im.inputPlugins(statements)
	hasLinks := slices.ContainsFunc(inputs, isLink)
	for i, written := range inputs {
		if im.Mono && i > 0 {
			im.Errorf(written.At, "a MonoVertex has one source: leave out --mono")
		}
		source := im.input(written)
		if hasLinks && !isLink(written) { // what comes from another pipeline has been stamped there
			source.steps = append(stamps(), source.steps...)
		}
		if len(inputs) == 1 {
			im.filters.steps, source.steps = source.steps, nil
		}
		if source.address != "" {
			im.receive(source)
			continue
		}
		im.sources = append(im.sources, source)
		im.filters.inputs = append(im.filters.inputs, input{from: source})
	}
	if !hasLinks {
		im.filters.steps = append(stamps(), im.filters.steps...)
	}
}

// inputPlugins returns an input for each source.
func (im *importer) inputPlugins(statements []logstash.Statement) (inputs []*logstash.Plugin) {
	if statements == nil {
		statements = im.missingSection("input")
	}
	for _, statement := range statements {
		input, ok := statement.(*logstash.Plugin)
		if !ok {
			im.Errorf(statement.(*logstash.Branch).At, "an if cannot stand among the inputs, where there is no event yet")
		} else if _, rules := im.find(node.KindSource, input.Name); rules.Split != nil {
			inputs = append(inputs, rules.Split(input)...)
		} else {
			inputs = append(inputs, input)
		}
	}
	return inputs
}

func (im *importer) input(input *logstash.Plugin) (v *part) {
	p := im.newPlugin(input, "input")
	decoration := p.takeDecoration()
	if isLink(input) {
		v = p.linkSource()
	} else if !im.attempt(func() { v = p.source() }) {
		v = im.placeholder(input, "input", "http", "only takes what is posted to it")
		v.steps = im.newPlugin(input, "input").typeStep()
		im.parsesJSON = true
	}
	if decoration.Options != nil {
		v.steps = append(v.steps, im.newPlugin(decoration, "filter").step())
	}
	return v
}

// takeDecoration makes a filter of the options with which any input adds fields and tags.
func (p *plugin) takeDecoration() *logstash.Plugin {
	decoration := &logstash.Plugin{At: p.At, Name: "mutate"}
	for _, names := range [][2]string{{"add_field", "add_field"}, {"tags", "add_tag"}} {
		if o := p.Take(names[0]); o != nil {
			decoration.Options = append(decoration.Options, logstash.Entry{At: o.At, Name: names[1], Value: o.Value})
		}
	}
	return decoration
}

// stamps writes the fields that every event has in Logstash.
func stamps() []*yaml.Node {
	timestamp := mutate(assign("replace", "@timestamp", "%{@timestamp}"))
	timestamp.HeadComment = "What Logstash's inputs add."
	return []*yaml.Node{timestamp, unlessThere("[@version]", "1")}
}

// unlessThere sets a field that is absent. Like Logstash, it passes over one whose place a text has, as [log] has in Docker's files.
func unlessThere(field, value string) *yaml.Node {
	isFree := "!" + field
	if top, _, isNested := strings.Cut(field, "]["); isNested && top != "[@metadata" {
		isFree += " and " + condition.AsInLogstash(top+"] !~ /^/")
	}
	return y.Inline(branch(isFree, mutate(assign("replace", field, value))))
}

func (p *plugin) source() *part {
	v := p.part
	definition, rules, err := p.lookUp(node.KindSource)
	if err != nil {
		p.lack(err)
		return v
	}
	v.name = p.partName(p.Name + "-in")
	if definition.ReadsStdin && p.im.readsStdin {
		p.Errorf(p.At, "another input reads standard input already")
	}
	p.im.readsStdin = p.im.readsStdin || definition.ReadsStdin
	if rules.Codec != "" {
		p.decoding(rules.Codec)
	}
	v.steps = append(v.steps, p.fieldSteps(rules.Fields)...)
	p.rewrite(rules)
	p.configure(definition)
	return v
}

// fieldSteps writes the fields that say where an event comes from.
func (p *plugin) fieldSteps(fields []logstash.Field) (steps []*yaml.Node) {
	for _, field := range fields {
		name := field.Name
		if p.UsesECS() {
			name = cmp.Or(field.ECSName, name)
		} else if field.ECSName != "" {
			p.Notef(p.At, "inputs add the fields of Logstash 7, such as [host]; for those of Logstash 8, import with --ecs")
		}
		isMetadata := strings.HasPrefix(name, "[@metadata]")
		if isMetadata && !p.im.mentions(name) {
			continue
		}
		if field.Value == logstash.PodName && !isMetadata {
			p.Note(name + " is the name of a pod")
		}
		steps = append(steps, unlessThere(name, field.Value))
	}
	return steps
}

// mentions reports whether a text stands anywhere in the configuration.
func (all *installation) mentions(text string) bool {
	return slices.ContainsFunc(all.pipelines, func(im *importer) bool {
		return slices.ContainsFunc(im.Files, func(file logstash.File) bool { return strings.Contains(file.Text, text) })
	})
}

// typeStep does what TYPE does, where no numastash source reads the input.
func (p *plugin) typeStep() []*yaml.Node {
	if o := p.Take("type"); o != nil {
		return []*yaml.Node{unlessThere("[type]", p.im.variables(o.At, o.Value.Text))}
	}
	return nil
}
