// Package useragent is the filter that reads a browser's User-Agent header.
package useragent

import (
	"context"
	"fmt"
	"os"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/cache"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/edit"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:     "useragent",
	Summary:  "Adds the browser, operating system and device that a User-Agent header names.",
	Logstash: []logstash.Import{{Rewrite: fromLogstash}},
}, build)

type settings struct {
	Source       event.Ref `required:"true" desc:"The field with the header. Of an array, the first element counts."`
	Target       event.Ref `desc:"The object that gets the fields. Without it they go into the event, or under ECS into user_agent."`
	Prefix       string    `desc:"The start of each field's name. ECS has none."`
	Regexes      string    `file:"true" desc:"A file in the format of uap-core's regexes.yaml, in place of the built-in rules."`
	LRUCacheSize int       `default:"100000" min:"0" desc:"For how many headers the fields are kept, within 32 MiB."`
	node.ECS
}

type filter struct {
	settings
	usesECS bool
	rules   *rules
	names   legacyNames
	results *cache.Cache[string, result]
}

// result holds constants.
type result struct {
	fields, metadata *event.Value
}

// maxHeaderBytes is twice what nginx and Apache take for a header's line.
const maxHeaderBytes = 16 << 10

func build(s settings, setup *node.Setup) (node.Filter, error) {
	f := &filter{settings: s, usesECS: s.UsesECS(setup), names: newLegacyNames(s.Prefix), results: cache.New[string, result](s.LRUCacheSize, 0)}
	if f.usesECS && s.Target.IsZero() {
		f.Target = event.Path("user_agent")
	}
	if f.usesECS && s.Prefix != "" {
		setup.Log.Warn("the fields of ECS take no prefix", "option", setup.Name("PREFIX"))
	}
	if s.Regexes == "" {
		return f, nil
	}
	text, err := os.ReadFile(s.Regexes)
	if os.IsNotExist(err) {
		err = fmt.Errorf("the file %s is %w", s.Regexes, node.ErrNotHere)
	} else if err == nil {
		f.rules, err = parseRules(text)
	}
	return f, config.Wrong("REGEXES", err)
}

// Start compiles the built-in rules, which validate has no need of.
func (f *filter) Start(context.Context) (err error) {
	if f.rules == nil {
		f.rules, err = builtInRules()
	}
	return err
}

func (f *filter) Apply(_ context.Context, e *event.Event) error {
	source := e.Get(f.Source)
	if source.Kind() == event.Array {
		source = source.At(0)
	}
	switch {
	case source.Kind() <= event.Null || source.Text() == "":
		return node.ErrSkip
	case source.Kind() != event.String:
		return fmt.Errorf("%s is %s, not a text", f.Source, source.Kind())
	case len(source.Text()) > maxHeaderBytes:
		return fmt.Errorf("%s is longer than the limit of %d bytes", f.Source, maxHeaderBytes)
	}
	found, err := f.resultOf(e.Arena, source.Text())
	if err != nil {
		return err
	}
	if f.Target.Equal(f.Source) {
		err = e.Set(f.Target, e.Clone(found.fields))
	} else {
		err = edit.Overlay(e, f.Target, found.fields)
	}
	if err != nil || found.metadata == nil {
		return err
	}
	return edit.OverlayValue(e.Arena, "@metadata", e.Metadata(), found.metadata)
}

func (f *filter) resultOf(arena *event.Arena, header string) (result, error) {
	if known, isKnown := f.results.Get(header); isKnown {
		return known, nil
	}
	c, err := f.rules.parse(header)
	if err != nil {
		return result{}, err
	}
	var made result
	if f.usesECS {
		made = c.ecsFields(arena)
	} else {
		made.fields = c.legacyFields(arena, &f.names)
	}
	fields, fieldBytes := event.Constant(made.fields)
	metadata, metadataBytes := event.Constant(made.metadata)
	f.results.Put(header, result{fields, metadata}, fieldBytes+metadataBytes)
	return result{fields, metadata}, nil
}

func fromLogstash(d *logstash.Draft) {
	if d.UsesECS() {
		d.Ignore("the fields of ECS take none in Logstash either", "prefix")
	}
}
