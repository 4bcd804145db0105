package importer

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// check makes a container's node as validate does, and returns what is wrong with its settings,
// but for the want of values that only the Secret has.
func (all *installation) check(c *container, kind node.Kind) []error {
	definition, err := all.Catalog.Find(kind, c.node)
	if err != nil {
		return []error{err}
	}
	values := map[string]string{}
	for _, v := range c.env {
		if v.secretKey == "" {
			values[v.name] = pipeline.Expand(v.value, values)
		}
	}
	host := &node.Host{Catalog: all.Catalog, Checking: true, Variables: config.NewVariables(values, nil)}
	host.Variables.Redirect(c.originals())
	switch kind {
	case node.KindSource:
		var feed *node.Feed
		feed, err = host.NewFeed(definition)
		c.ports = feed.Ports()
	case node.KindSink:
		_, err = host.NewWriter(definition)
	default:
		_, err = host.NewMapper(definition)
	}
	return slices.DeleteFunc(config.Split(err), func(err error) bool {
		return slices.ContainsFunc(regexp.MustCompile(`\w+`).FindAllString(err.Error(), -1), c.needs)
	})
}

// attribute reports a node's errors at the options that they are about, under Logstash's names.
func (p *plugin) attribute(errs []error) {
	for _, err := range errs {
		name := ""
		for problem, ok := errors.AsType[*config.Problem](err); ok; problem, ok = errors.AsType[*config.Problem](err) {
			name, err = strings.ToLower(strings.TrimPrefix(problem.Name, config.Prefix(p.container.node))), problem.Err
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

// configure makes the plugin's options the variables of a source or sink, and checks them.
func (p *plugin) configure(definition *node.Definition) {
	for _, s := range p.settings(definition) {
		isEmpty := s.Value.Kind == logstash.String && s.Value.Text == ""
		if s.kind == config.KindSecret && !s.IsPublic && !isEmpty || hasLogin(s.Value.Text) {
			p.hide(s.Option)
			continue
		}
		value := toYAML(s.Value, func(text string) string { return p.im.declareVariables(p.container, s.At, text) })
		if takesList(s.kind) && s.Value.Kind != logstash.List && !s.IsListText && strings.ContainsAny(value.Value, `,[]'"`) {
			value = list(value)
		}
		written := value.Value
		if value.Kind != yaml.ScalarNode {
			written = strings.TrimSpace(encode(inline(value)))
		}
		p.container.declare(variable{name: p.variableName(s.Name), value: forKubernetes(written, !s.KeepsReferences)})
	}
	p.attribute(p.im.check(p.container, definition.Kind))
}
