package pipeline

import (
	"cmp"
	"slices"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// checkLabels refuses a label of if or route whose events Numaflow would discard without a word.
func (p *Pipeline) checkLabels(r report, v *Vertex, c *Container, labels []string) {
	for _, label := range labels {
		isAskedFor := slices.ContainsFunc(p.Routes(v), func(route Route) bool {
			return route.Conditions != nil && slices.Contains(route.Conditions.Tags.Values, label)
		})
		r.require(isAskedFor || p.routesTake(v, []string{label}), c.At,
			"no edge takes the label %s, so its events would be discarded: add one or, if that is meant, drop them", label)
	}
}

// checkAskedTags refuses conditions that name a tag which no event can have there.
func (p *Pipeline) checkAskedTags(r report) {
	for _, edge := range p.Edges {
		if from := p.Vertex(edge.From); from != nil {
			checkAsked(r.of(from.Name), edge.Conditions, p.tagsLeaving(from))
		}
	}
	if !p.IsMonoVertex() {
		return
	}
	var given node.Tags
	for _, v := range p.Vertices {
		given = append(given, p.tagsLeaving(v)...)
	}
	for _, route := range p.Bypass.routes() {
		checkAsked(r, route.Conditions, given)
	}
}

func checkAsked(r report, conditions *Conditions, given node.Tags) {
	if conditions == nil {
		return
	}
	for _, tag := range conditions.Tags.Values {
		advice := cmp.Or(config.Suggest(tag, given), "; an edge sees only the tags of the vertex that it leaves")
		r.require(given.Has(tag), conditions.At, "the conditions name the tag %s, which nothing gives here%s", tag, advice)
	}
}

// tagsLeaving returns the tags that a vertex's outputs may have. A source's are given by the first numastash filter or reducer after it.
func (p *Pipeline) tagsLeaving(v *Vertex) node.Tags {
	switch {
	case v.UDF != nil:
		return append(v.UDF.Container.givenTags(), p.sourceTagsAt(v, map[*Vertex]bool{})...)
	case v.Source != nil && v.Source.Transformer != nil:
		return append(v.Source.Transformer.Container.givenTags(), v.Source.ownTags()...)
	default:
		return node.Tags{event.FailureLabel} // so that all edges can share their conditions
	}
}

func (p *Pipeline) sourceTagsAt(v *Vertex, seen map[*Vertex]bool) (tags node.Tags) {
	for _, edge := range p.Edges {
		from := p.Vertex(edge.From)
		if edge.To != v.Name || from == nil || seen[from] {
			continue
		}
		seen[from] = true
		switch {
		case from.Source != nil && (from.Source.Transformer == nil || !from.Source.Transformer.Container.isNumastash()):
			tags = append(tags, from.Source.ownTags()...)
		case from.UDF != nil && !from.UDF.Container.isNumastash():
			tags = append(tags, p.sourceTagsAt(from, seen)...)
		}
	}
	return tags
}

func (s *Source) ownTags() node.Tags {
	if s.UDSource == nil || !s.UDSource.Container.isNumastash() {
		return nil
	}
	return s.UDSource.Container.givenTags()
}

func (c *Container) isNumastash() bool {
	return c != nil && c.Node != nil
}

func (c *Container) givenTags() node.Tags {
	if !c.isNumastash() || c.tags == nil {
		return node.Tags{"*"} // someone else's image may give any, and so may a node whose settings are wrong
	}
	return slices.Clone(c.tags)
}
