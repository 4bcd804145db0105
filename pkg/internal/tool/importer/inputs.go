package importer

import (
	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// inputs makes a source of each input. What Logstash's inputs do to an event becomes steps: the
// first ones of the filters if there is one input, and else those of each source's transformer.
func (im *importer) inputs(statements []logstash.Statement, filters *vertex) []*vertex {
	if statements == nil {
		statements = im.missingSection("input")
	}
	var sources []*vertex
	for _, statement := range statements {
		input, ok := statement.(*logstash.Plugin)
		if !ok {
			im.errorf(statement.(*logstash.Branch).At, "an if cannot stand among the inputs, where there is no event yet")
			continue
		}
		if im.Mono && sources != nil {
			im.errorf(input.At, "a MonoVertex has one source: leave out --mono")
		}
		chain := filters.container
		if len(statements) > 1 {
			chain = &container{command: "transform", node: "chain"}
		}
		v := im.newPlugin(input, "input", &container{command: "source", node: input.Name}).source(chain)
		if sources = append(sources, v); len(statements) == 1 {
			filters.steps = v.steps
		} else if v.steps != nil && im.errors == nil {
			v.transformer = chain
			im.finishChain(chain, v.steps)
		}
	}
	filters.steps = append(stamps(), filters.steps...)
	return sources
}

// stamps writes the fields that every event has in Logstash.
func stamps() []*yaml.Node {
	timestamp := step("mutate", entry("replace", under("@timestamp", text("%{@timestamp}"))))
	timestamp.HeadComment = "What Logstash's inputs add."
	return []*yaml.Node{timestamp, unlessThere("[@version]", "1")}
}

func unlessThere(field, value string) *yaml.Node {
	return inline(branch("!"+field, step("mutate", entry("replace", under(field, text(value))))))
}

func (p *plugin) source(chain *container) *vertex {
	v := &vertex{}
	decoration := &logstash.Plugin{At: p.at, Name: "mutate"}
	for _, names := range [][2]string{{"add_field", "add_field"}, {"tags", "add_tag"}} {
		if o := p.take(names[0]); o != nil {
			decoration.Options = append(decoration.Options, logstash.Entry{At: o.At, Name: names[1], Value: o.Value})
		}
	}
	switch definition := p.definition(node.KindSource); {
	case definition != nil:
		v.name, v.container = p.vertexName(p.name+"-in"), p.container
		p.adaptInput(v, chain)
		p.configure(definition)
	case p.name == "http":
		v.name, v.builtIn = p.vertexName("http-in"), under("http", inline(under("service", bare("true"))))
		v.steps, p.parsesJSON = p.typeStep(chain), true
		p.httpInput(v)
	default:
		v.steps, p.parsesJSON = p.typeStep(chain), true
		p.placeholder(v, node.KindSource, "http")
	}
	if decoration.Options != nil {
		v.steps = append(v.steps, p.newPlugin(decoration, "filter", chain).step())
	}
	return v
}

// typeStep does for Numaflow's sources what TYPE does for ours.
func (p *plugin) typeStep(chain *container) []*yaml.Node {
	if o := p.take("type"); o != nil {
		return []*yaml.Node{unlessThere("[type]", p.declareVariables(chain, o.At, o.Value.Text))}
	}
	return nil
}
