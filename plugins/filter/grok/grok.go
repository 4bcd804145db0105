// Package grok is the filter that parses text into fields with named patterns.
package grok

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/convert"
	"github.com/numastash/numastash/pkg/lang/grok"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:       "grok",
	Summary:    "Parses text into fields with named patterns.",
	Logstash:   []logstash.Import{{Rewrite: fromLogstash}},
	Parses:     true,
	FailureTag: "_grokparsefailure",
	TimeoutTag: "_groktimeout",
}, build)

type settings struct {
	Match              config.Map[event.Ref, config.List[string]] `required:"true" desc:"Each field to read, with its pattern or a list of patterns."`
	BreakOnMatch       bool                                       `default:"true" desc:"Whether to stop at the first pattern that matches."`
	LastPatternDecides bool                                       `default:"false" desc:"Without BREAK_ON_MATCH, whether a field matches only if its last pattern does, as in Logstash."`
	KeepEmptyCaptures  bool                                       `default:"false" desc:"Whether a capture without text sets its field."`
	NamedCapturesOnly  bool                                       `default:"true" desc:"If false, %{NAME} captures too, into the field NAME."`
	Overwrite          config.List[event.Ref]                     `desc:"Fields whose value a capture replaces."`
	Target             event.Ref                                  `desc:"The field below which captures go."`
	PatternDefinitions config.Map[string, string]                 `desc:"Patterns of your own, by name. They replace those from files."`
	PatternsDir        config.List[string]                        `file:"true" desc:"Folders of pattern files in Logstash's format, or single files. Their patterns replace built-in ones."`
	PatternsFilesGlob  string                                     `default:"*" desc:"Which files of those folders to read."`
	TimeoutMillis      time.Duration                              `default:"30000" unit:"ms" desc:"How long the backtracking engine may search; 0 for no limit."` //nolint:staticcheck // the option has Logstash's name
	TimeoutScope       string                                     `default:"pattern" oneof:"pattern,event" desc:"Whether that time is for each search, or for all of an event's together."`
	TagOnTimeout       config.List[string]                        `default:"_groktimeout" desc:"Tags for an event that ran out of time, in place of the failure tag."`
	Engine             string                                     `default:"backtracking" oneof:"backtracking,re2" desc:"re2 takes linear time whatever the pattern, but is slower and has no look-around."`
	node.ECS
}

func build(s settings, setup *node.Setup) (node.Filter, error) {
	setup.Traits.Tags = append(node.Tags{typeMismatch}, s.TagOnTimeout...)
	setup.Traits.KeepsNothing = true
	library, err := s.loadLibrary(grok.SchemaOf(s.UsesECS(setup)))
	if err != nil {
		return nil, err // every name from a missing file would be reported too
	}
	f := &filter{settings: s, library: library, tracer: setup.Tracer, variables: setup.Variables()}
	var names []string
	for _, match := range s.Match {
		src, problem := s.newSource(match.Key, match.Value, library)
		err = errors.Join(err, config.Wrong("MATCH", problem))
		f.sources, names = append(f.sources, src), append(names, match.Key.String())
	}
	f.errNoMatch = fmt.Errorf("no pattern matches %s", strings.Join(names, " or "))
	return f, err
}

func (s *settings) loadLibrary(schema grok.Schema) (grok.Library, error) {
	if !doublestar.ValidatePattern(s.PatternsFilesGlob) {
		return nil, config.Wrongf("PATTERNS_FILES_GLOB", "%q is not a glob such as *.grok", s.PatternsFilesGlob)
	}
	library := grok.Builtin(grok.Engine(s.Engine), schema)
	var err error
	for _, path := range s.PatternsDir {
		err = errors.Join(err, library.Load(path, s.PatternsFilesGlob))
	}
	for _, definition := range s.PatternDefinitions {
		library[definition.Key] = definition.Value
	}
	return library, config.Wrong("PATTERNS_DIR", err)
}

func (s *settings) newSource(field event.Ref, patterns []string, library grok.Library) (source, error) {
	src := source{field: field}
	if len(patterns) == 0 {
		return src, fmt.Errorf("%s has no pattern", field)
	}
	var errs []error
	for _, text := range patterns {
		pattern, err := library.Compile(text, grok.Options{Engine: grok.Engine(s.Engine), CaptureUnnamed: !s.NamedCapturesOnly})
		if err != nil {
			errs = append(errs, fmt.Errorf("`%.80s`: %w", text, err))
			continue
		}
		r := rule{text: text, pattern: pattern}
		for _, capture := range pattern.Captures() {
			r.destinations = append(r.destinations, s.newDestination(capture))
		}
		src.rules = append(src.rules, r)
	}
	return src, errors.Join(errs...)
}

var conversions = map[grok.Type]convert.Func{grok.Integer: convert.Integer, grok.Float: convert.Float}

func (s *settings) newDestination(capture grok.Capture) destination {
	field := capture.Field
	if !s.Target.IsZero() {
		field = s.Target.Join(field)
	}
	return destination{
		field:     field,
		convert:   conversions[capture.Type],
		overwrite: slices.ContainsFunc(s.Overwrite, capture.Field.Equal) || slices.ContainsFunc(s.Overwrite, field.Equal),
	}
}
