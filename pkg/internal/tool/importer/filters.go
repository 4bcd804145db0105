package importer

import (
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
			steps = append(steps, im.newPlugin(s, "filter", c).step())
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
	if err := condition.CheckAsInLogstash(reference().ReplaceAllString(text, "x")); err != nil {
		im.Errorf(b.At, "the condition: %v", err)
	}
	return condition.AsInLogstash(text)
}

func (p *plugin) step() *yaml.Node {
	definition, rules, err := p.lookUp(node.KindFilter)
	if err != nil {
		p.Errorf(p.At, "%v", err)
		return mapping()
	}
	p.UsesECS()
	p.rewrite(rules)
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
	p.attribute(p.im.checkSteps(*p.container, made))
	return made
}

func (im *importer) checkSteps(c container, steps ...*yaml.Node) []error {
	c.env = append(slices.Clone(c.env), stepsVariable(steps))
	return im.check(&c, node.KindFilter)
}

func stepsVariable(steps []*yaml.Node) variable {
	return variable{name: "CHAIN_STEPS", value: forKubernetes(encode(list(steps...)), false)}
}

// Linux starts no process with a longer variable.
const maxVariableBytes = 128<<10 - len("CHAIN_STEPS=") - 1

func (im *importer) finishChain(c *container, steps []*yaml.Node) {
	whole := config.Position{File: im.Origin}
	if size := len(c.declare(stepsVariable(steps)).value); size > maxVariableBytes {
		im.Errorf(whole, "the filters come to %d KiB, and a container's variable holds 128: import them in parts, a vertex for each", size>>10)
		return
	}
	for _, err := range im.check(c, node.KindFilter) {
		if !errors.Is(err, node.ErrNotHere) { // its step has a note
			im.Errorf(whole, "%v", err)
		}
	}
}
