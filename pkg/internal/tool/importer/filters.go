package importer

import (
	"cmp"
	"errors"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/lang/condition"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// steps turns filters into the steps of the chain in c.
func (im *importer) steps(statements []logstash.Statement, c *container) []*yaml.Node {
	var steps []*yaml.Node
	for _, statement := range statements {
		switch s := statement.(type) {
		case *logstash.Plugin:
			var made *yaml.Node
			p := im.newPlugin(s, "filter", c)
			if !im.attempt(c, func() { made = p.step() }) {
				steps = append(steps, im.placeholderStep(s))
			} else if !p.IsLeftOut {
				steps = append(steps, made)
				c.imageTag = cmp.Or(p.ImageTag, c.imageTag)
				im.filters.single = im.filters.single || p.OneReplica
			}
		case *logstash.Branch:
			step := branch(im.condition(s, c), im.steps(s.Then, c)...)
			if s.Else != nil {
				step.Content = append(step.Content, entry("else", list(im.steps(s.Else, c)...))...)
			}
			steps = append(steps, step)
		}
	}
	return steps
}

func branch(condition string, then ...*yaml.Node) *yaml.Node {
	return mapping(entry("if", text(condition)), entry("then", list(then...)))
}

func step(filter string, options ...[]*yaml.Node) *yaml.Node {
	return under(filter, fitted(mapping(options...)))
}

// condition declares the variables of a condition, and checks it.
func (im *importer) condition(b *logstash.Branch, c *container) string {
	text := im.declareVariables(c, b.At, b.Condition)
	if err := condition.CheckAsInLogstash(logstash.Variable().ReplaceAllString(text, "x")); err != nil {
		im.Errorf(b.At, "the condition: %v", err)
	}
	return condition.AsInLogstash(text)
}

func (p *plugin) step() *yaml.Node {
	definition, rules, err := p.lookUp(node.KindFilter)
	if err != nil {
		p.lack(err)
		return mapping()
	}
	p.UsesECS()
	p.rewrite(rules)
	if p.IsLeftOut {
		return nil
	}
	for _, option := range []string{"add_field", "replace", "update", "coerce"} {
		p.HideEntries(option, "the field", isSecretField)
	}
	var options [][]*yaml.Node
	for _, s := range p.settings(definition) {
		var value *yaml.Node
		switch {
		case s.kind == config.KindSecret && !s.IsPublic:
			value = text(p.hideBehindReference(s.Option))
		case s.kind == config.KindBoolean && (s.Value.Text == "true" || s.Value.Text == "false"):
			value = bare(s.Value.Text)
		default:
			value = toYAML(s.Value, func(text string) string { return p.im.declareVariables(p.container, s.At, text) })
		}
		options = append(options, entry(s.Name, value))
	}
	made := step(definition.Name, options...)
	p.attribute(p.im.checkSteps(*p.container, list(made)))
	return made
}

func (all *installation) checkSteps(c container, steps *yaml.Node) []error {
	c.env = append(slices.Clone(c.env), stepsVariable(steps))
	return all.check(&c, node.KindFilter)
}

func stepsVariable(steps *yaml.Node) variable {
	return variable{name: "CHAIN_STEPS", value: forKubernetes(encode(steps), false)}
}

// Numaflow starts no pipeline of more than 96 KiB, in which JSON's escapes and all the vertices count too.
const maxInlineBytes = 48 << 10

// finishChains checks each chain as a whole, and gives it its steps: in a variable if they all are short, else in a file.
func (all *installation) finishChains() {
	whole, total := config.Position{File: all.Origin}, 0
	var chains []*vertex
	for _, v := range all.vertices {
		if v.chain() != nil {
			chains = append(chains, v)
			total += len(encode(v.stepList()))
		}
	}
	for _, v := range chains {
		for _, err := range all.checkSteps(*v.chain(), v.stepList()) {
			if !errors.Is(err, node.ErrNotHere) { // its step has a note
				all.Errorf(whole, "%v", err)
			}
		}
		steps := encode(v.stepList())
		switch {
		case total <= maxInlineBytes:
			v.chain().declare(stepsVariable(v.stepList()))
		case len(steps) > maxConfigMapBytes:
			all.Errorf(whole, "the steps of %s come to %d KiB, and a ConfigMap holds 1 MiB: split them into pipelines", v.name, len(steps)>>10)
		default:
			file := all.addFile(whole, v.name+".yaml", steps)
			v.chain().files = append(v.chain().files, file)
			v.chain().declare(variable{name: "CHAIN_STEPS_FILE", value: file.path()})
		}
	}
}
