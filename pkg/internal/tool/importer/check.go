package importer

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/internal/pipeline/short"
	y "github.com/numastash/numastash/pkg/internal/sys/yamltree"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// check makes a node as validate does, and returns what is wrong with its options, but for the want of values that only the Secret has.
func (all *installation) check(definition *node.Definition, options *yaml.Node) []error {
	values := map[string]string{config.ExpandVariables: "true"}
	for name, value := range config.Entries(options) {
		values[config.Prefix(definition.Name)+strings.ToUpper(name.Value)] = short.OptionText(y.Copy(value))
	}
	// Under its own name, a variable such as ${KAFKA_TOPICS} would read the option that holds it.
	for name, value := range values {
		values[name] = config.Reference.ReplaceAllString(value, "$${"+short.RenamedPrefix+"$1$2}")
	}
	values[short.RenamedPrefix+short.PodName] = "pod"
	host := &node.Host{Catalog: all.Catalog, Checking: true, Variables: config.NewVariables(nil, values)}
	var err error
	switch definition.Kind {
	case node.KindSource:
		_, err = host.NewFeed(definition)
	case node.KindSink:
		_, err = host.NewWriter(definition)
	default:
		_, err = host.NewMapper(definition)
	}
	return slices.DeleteFunc(config.Split(err), config.LacksVariable)
}

// attribute reports a node's errors at the options that they are about, under Logstash's names.
func (p *plugin) attribute(checked *node.Definition, errs []error) {
	for _, err := range errs {
		name := ""
		for problem, ok := errors.AsType[*config.Problem](err); ok; problem, ok = errors.AsType[*config.Problem](err) {
			name, err = strings.ToLower(strings.TrimPrefix(problem.Name, config.Prefix(checked.Name))), problem.Err
		}
		report := p.Errorf
		if errors.Is(err, node.ErrNotHere) {
			report = p.Notef
		} else if errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("%w; %s", err, logstash.PathsAdvice)
		}
		if o := p.Find(name); o != nil {
			report(o.At, "%s: %s: %v", p.Title, o.Written, err)
		} else if name == "" || name == "steps" {
			report(p.At, "%s: %v", p.Title, err)
		} else {
			report(p.At, "%s: %s: %v", p.Title, name, err)
		}
	}
}

// options ends the rewriting, and returns the node's options as the short form has them.
func (p *plugin) options(definition *node.Definition) *yaml.Node {
	options := y.Map()
	for _, s := range p.settings(definition) {
		isEmpty := s.Value.Kind == logstash.String && s.Value.Text == ""
		isFilter := definition.Kind == node.KindFilter
		var value *yaml.Node
		switch {
		case s.kind == config.KindSecret && !s.IsPublic && !isEmpty, !isFilter && config.HasLogin(s.Value.Text):
			value = y.Text(p.hide(s.Option))
		case s.kind == config.KindBoolean && (s.Value.Text == "true" || s.Value.Text == "false"):
			value = y.Bare(s.Value.Text)
		default:
			value = p.im.toYAML(s.At, s.Value)
		}
		isBare := value.Kind == yaml.ScalarNode && !s.IsListText && s.kind != config.KindSecret
		if takesList(s.kind) && isBare && needsBrackets(value.Value) {
			value = y.List(value)
		}
		y.Add(options, y.Entry(s.Name, value))
	}
	y.Add(options, p.hidden.Content)
	return options
}

// needsBrackets reports whether a list's only item, written bare, could be read as a list or lose its quotes or spaces.
func needsBrackets(item string) bool {
	return strings.ContainsAny(item, `,[]'"`) || item != strings.TrimSpace(item)
}

// configure makes the plugin's part one that runs a source or sink, and checks its options.
func (p *plugin) configure(definition *node.Definition) {
	options := p.options(definition)
	p.part.node = y.Entry(definition.Name, options)
	p.attribute(definition, p.im.check(definition, options))
}
