package importer

import (
	"go.yaml.in/yaml/v3"

	y "github.com/numastash/numastash/pkg/internal/sys/yamltree"
	"github.com/numastash/numastash/pkg/lang/condition"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// steps turns filters into the steps of a chain.
func (im *importer) steps(statements []logstash.Statement) []*yaml.Node {
	var steps []*yaml.Node
	for _, statement := range statements {
		switch s := statement.(type) {
		case *logstash.Plugin:
			var made *yaml.Node
			if !im.attempt(func() { made = im.newPlugin(s, "filter").step() }) {
				made = im.placeholderStep(s)
			}
			if made != nil {
				steps = append(steps, made)
			}
		case *logstash.Branch:
			step := branch(im.condition(s), im.steps(s.Then)...)
			if s.Else != nil {
				y.Add(step, y.Entry("else", y.List(im.steps(s.Else)...)))
			}
			steps = append(steps, step)
		}
	}
	return steps
}

func branch(condition string, then ...*yaml.Node) *yaml.Node {
	return y.Map(y.Pair("if", condition), y.Entry("then", y.List(then...)))
}

func mutate(options ...y.Entries) *yaml.Node {
	return y.Under("mutate", y.Fitted(y.Map(options...)))
}

// assign is an option of mutate that gives one field a value.
func assign(option, field, value string) y.Entries {
	return y.Entry(option, y.Map(y.Pair(field, value)))
}

// condition checks one, and keeps Logstash's rules for it.
func (im *importer) condition(b *logstash.Branch) string {
	text := im.variables(b.At, b.Condition)
	if err := condition.CheckAsInLogstash(logstash.Variable().ReplaceAllString(text, "x")); err != nil {
		im.Errorf(b.At, "the condition: %v", err)
	}
	return condition.AsInLogstash(text)
}

// step returns nil for a filter that does nothing.
func (p *plugin) step() *yaml.Node {
	definition, rules, err := p.lookUp(node.KindFilter)
	if err != nil {
		p.lack(err)
		return y.Map()
	}
	p.UsesECS()
	p.rewrite(rules)
	if p.IsLeftOut {
		return nil
	}
	for _, option := range []string{"add_field", "replace", "update", "coerce"} {
		p.HideEntries(option, "the field", isSecretField)
	}
	made := y.Under(definition.Name, y.Fitted(p.options(definition)))
	if chain, _ := p.im.find(node.KindFilter, "chain"); chain != nil { // or the rendering says that it is missing
		p.attribute(chain, p.im.check(chain, y.Under("steps", y.List(made))))
	}
	return made
}
