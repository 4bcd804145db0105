package node

import (
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/parts"
)

// Tags lists Numaflow tags that a node may give. One that ends with * stands for all that start like it.
type Tags []string

// Has reports whether the tag is among them.
func (t Tags) Has(tag string) bool {
	return slices.ContainsFunc(t, func(known string) bool {
		start, isOpen := strings.CutSuffix(known, "*")
		return known == tag || isOpen && strings.HasPrefix(tag, start)
	})
}

// TagsOf returns the tags that some templates may come to.
func TagsOf(templates ...event.Template) (tags Tags) {
	for _, template := range templates {
		if template.IsConstant() {
			tags = append(tags, template.String())
		} else {
			tags = append(tags, template.Start()+"*")
		}
	}
	return tags
}

// Tags lists those that the first filter or reducer after the source may give for it.
func (f *Feed) Tags() Tags {
	ofDecoders, _ := f.catalog.decoderTags()
	return slices.Concat(TagsOf(f.output.common.Tags...), Tags{event.SourceFailure, addFieldFailure}, ofDecoders, f.traits.Tags)
}

// Tags lists those that the vertex may give.
func (m *Mapper) Tags() Tags {
	return m.step.tags()
}

// Tags lists those that the vertex may give.
func (r *Reduction) Tags() Tags {
	return r.step.tags()
}

func (s *Step) tags() Tags {
	tags := append(Tags{event.CharsetFailure, TimestampFailure, FutureFailure, Late}, parts.Tags()...)
	for _, step := range s.all() {
		tags = slices.Concat(tags, TagsOf(step.common.AddTag...), step.failureTags(), step.traits.Tags, step.traits.Labels)
	}
	return tags
}
