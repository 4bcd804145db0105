package logstash

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
)

// Pipeline is one configuration of an installation.
type Pipeline struct {
	At    config.Position
	ID    string // empty for a configuration that is given alone
	Files []File
	// ECS and Escapes are pipeline.ecs_compatibility and config.support_escapes.
	ECS, Escapes bool
	// Tuning names its other settings, which change no event.
	Tuning []string
}

// settings are those of logstash.yml, or of one entry of pipelines.yml, by their dotted names.
type settings map[string]string

// ReadPipelines reads a pipelines.yml. The logstash.yml beside it, if there is one, has the defaults, and else base has.
func ReadPipelines(path string, base Pipeline, paths Paths) ([]Pipeline, error) {
	shared, err := readYAML(filepath.Join(filepath.Dir(path), "logstash.yml"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	defaults := settings{}
	defaults.read("", shared)
	base.apply(defaults)

	entries, err := readYAML(path)
	if err != nil {
		return nil, err
	}
	if entries.Kind != yaml.SequenceNode || len(entries.Content) == 0 {
		return nil, fmt.Errorf("%s: this is no list of pipelines, each with a pipeline.id and a path.config", path)
	}
	var pipelines []Pipeline
	var errs []error
	for _, entry := range entries.Content {
		p, own := base, settings{}
		p.At = config.Position{File: path, Line: entry.Line}
		own.read("", entry)
		if err := p.load(own, paths); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", p.At, err))
		}
		pipelines = append(pipelines, p)
	}
	return pipelines, errors.Join(errs...)
}

// readYAML returns an empty node beside an error.
func readYAML(path string) (*yaml.Node, error) {
	text, err := readText(path)
	if err != nil {
		return &yaml.Node{}, err
	}
	root, err := config.Parse(text)
	if err != nil {
		return &yaml.Node{}, fmt.Errorf("%s: %w", path, err)
	}
	return root, nil
}

func (s settings) read(prefix string, node *yaml.Node) {
	if config.Resolve(node).Kind != yaml.MappingNode {
		return
	}
	for key, value := range config.Entries(node) {
		if value.Kind == yaml.MappingNode {
			s.read(prefix+key.Value+".", value)
		} else {
			s[prefix+key.Value] = value.Value
		}
	}
}

func (s settings) take(name string) string {
	value := s[name]
	delete(s, name)
	return value
}

func (p *Pipeline) apply(s settings) {
	if mode := WithDefaults(s.take("pipeline.ecs_compatibility")); mode != "" {
		p.ECS = mode != "disabled"
	}
	if escapes := WithDefaults(s.take("config.support_escapes")); escapes != "" {
		p.Escapes = escapes == "true"
	}
}

func (p *Pipeline) load(s settings, paths Paths) (err error) {
	p.apply(s)
	p.ID = cmp.Or(s.take("pipeline.id"), "main")
	text, glob := s.take("config.string"), WithDefaults(s.take("path.config"))
	p.Tuning = slices.Sorted(maps.Keys(s))
	if (text == "") == (glob == "") {
		return fmt.Errorf("the pipeline %s needs one of path.config and config.string", p.ID)
	}
	if text != "" {
		p.Files = []File{{Name: p.At.File + " (" + p.ID + ")", Text: text}}
		return nil
	}
	names, err := doublestar.FilepathGlob(paths.Locate(glob), doublestar.WithNoHidden())
	if err != nil || names == nil {
		return fmt.Errorf("path.config: no file here matches %s; %s", glob, PathsAdvice)
	}
	p.Files, err = ReadFiles(slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "~") }))
	return err
}
