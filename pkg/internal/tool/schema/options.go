package schema

import (
	"regexp"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
)

const codecOption = "codec"

var codecKinds = map[node.Kind]node.Kind{node.KindSource: node.KindDecoder, node.KindSink: node.KindEncoder}

// ofNode is the map of a node's options: its own, those of its kind, and those of its codecs.
func (b *builder) ofNode(d *node.Definition) *schema {
	s := object(map[string]*schema{}).described(d.Summary)
	for _, option := range node.CommonOptions(d.Kind) {
		s.Properties[nameOf(option)] = b.share(string(d.Kind)+"."+nameOf(option), ofOption(option))
	}
	for _, option := range d.Options() {
		s.add(option)
		s.require(option)
	}
	if s.Properties[codecOption] != nil && codecKinds[d.Kind] != "" {
		b.addCodecs(s, d)
	}
	if s.Required == nil && s.AllOf == nil {
		s.orNull()
	}
	return s
}

func nameOf(option config.Option) string {
	return strings.ToLower(option.Name)
}

func fileNameOf(secret config.Option) string {
	return nameOf(secret) + "_file"
}

func (s *schema) add(option config.Option) {
	s.Properties[nameOf(option)] = ofOption(option)
	if option.Type.Kind == config.KindSecret {
		s.Properties[fileNameOf(option)] = text().orNull().described("A file that holds " + nameOf(option) + ".")
	}
}

func (s *schema) require(option config.Option) {
	switch {
	case !option.Required:
	case option.Type.Kind == config.KindSecret:
		s.AllOf = append(s.AllOf, anyOf(&schema{Required: []string{nameOf(option)}}, &schema{Required: []string{fileNameOf(option)}}))
	default:
		s.Required = append(s.Required, nameOf(option))
	}
}

var markdownLink = regexp.MustCompile(`\[([^\]]+)\]\([^)]+\)`)

func ofOption(option config.Option) *schema {
	s := ofType(option.Type)
	if !option.Required {
		s.orNull()
	}
	facts := "Takes: " + option.Type.String() + "."
	if option.Default != "" {
		s.Default = asYAML(option.Default)
		facts += " Default: " + option.Default
	}
	return s.described(markdownLink.ReplaceAllString(option.Description, "$1") + "\n\n" + facts)
}

// addCodecs makes a choice of a node's codec, and adds the codecs' options.
func (b *builder) addCodecs(s *schema, d *node.Definition) {
	kind := codecKinds[d.Kind]
	options := slices.Concat(d.Options(), node.CommonOptions(d.Kind))
	codec := options[slices.IndexFunc(options, func(o config.Option) bool { return nameOf(o) == codecOption })]
	codec.Type = config.Type{Kind: config.KindChoice, Choices: b.catalog.Names(kind)}
	if d.Kind == node.KindSource {
		codec.Default = d.Codec
	}
	s.add(codec)
	for name, option := range b.codecOptions(kind) {
		if s.Properties[name] == nil {
			s.Properties[name] = b.share(string(kind)+"."+name, option)
		}
	}
}

// codecOptions describes an option that several codecs have as the last of them does.
func (b *builder) codecOptions(kind node.Kind) map[string]*schema {
	all, takenBy := object(map[string]*schema{}), map[string][]string{}
	for _, codec := range b.catalog.All(kind) {
		for _, option := range codec.Options() {
			takenBy[option.Name] = append(takenBy[option.Name], codec.Name)
			option.Description = "With codec " + strings.Join(takenBy[option.Name], " or ") + ": " + option.Description
			all.add(option)
		}
	}
	return all.Properties
}
