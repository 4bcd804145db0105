package importer

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/internal/pipeline/short"
	y "github.com/numastash/numastash/pkg/internal/sys/yamltree"
)

// part is a source, a stage or a sink of the short form.
type part struct {
	at            config.Position
	name, comment string
	// node is the key of its node, and its options. A stage has none.
	node          y.Entries
	steps         []*yaml.Node
	inputs        []input
	keys          y.Entries // any others
	readsMetadata bool
	isLink        bool   // it is a pipeline output
	address       string // of a pipeline input or output that is only the end of an edge
}

type input struct {
	from      *part
	condition string
}

func builtIn(name string) y.Entries {
	return y.Entry(short.BuiltIn, y.Inline(y.Under(name, y.Map())))
}

// shortForm returns the document. A lone pipeline's filters are the top steps, and those of several are stages.
func (all *installation) shortForm() *yaml.Node {
	stages := slices.Clone(all.stages)
	var steps *yaml.Node
	if first := all.pipelines[0].filters; first.name == short.Steps {
		steps = y.List(first.steps...)
		stages = slices.DeleteFunc(stages, func(p *part) bool { return p == first })
	}
	form := y.Map(y.Pair("name", all.Name), y.Entry("sources", section(all.sources)), y.Entry("steps", steps),
		y.Entry("stages", y.NonEmpty(section(stages))), y.Entry("sinks", section(all.sinks)))
	form.HeadComment = y.Comment(all.origin())
	return form
}

func (all *installation) origin() string {
	return "Imported from " + all.Origin + "."
}

func section(parts []*part) *yaml.Node {
	n := y.Map()
	for _, p := range parts {
		body := y.Map(p.from(), p.node, p.keys)
		if p.steps != nil || p.node == nil {
			y.Add(body, y.Entry("steps", y.List(p.steps...)))
		}
		entry := y.Entry(p.name, y.Fitted(body))
		entry[0].HeadComment = y.Comment(p.comment)
		y.Add(n, entry)
	}
	return n
}

// from writes a part's inputs in the shortest way.
func (p *part) from() y.Entries {
	var names []string
	conditions, hasConditions := y.Map(), false
	for _, in := range p.inputs {
		names = append(names, in.from.name)
		y.Add(conditions, y.Pair(in.from.name, in.condition))
		hasConditions = hasConditions || in.condition != ""
	}
	switch {
	case len(names) == 0:
		return nil
	case len(names) > 1 && hasConditions:
		return y.Entry("from", conditions)
	case len(names) > 1:
		return y.Entry("from", y.Texts(names...))
	}
	var entries y.Entries
	if names[0] != short.Steps {
		entries = y.Pair("from", names[0])
	}
	if hasConditions {
		entries = append(entries, y.Pair("if", p.inputs[0].condition)...)
	}
	return entries
}
