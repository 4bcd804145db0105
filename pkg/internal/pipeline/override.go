package pipeline

import (
	"errors"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
)

// Override replaces or adds one variable of one container.
type Override struct {
	Label, Name, Value string
}

// ParseOverride reads VERTEX[.ROLE].NAME=VALUE.
func ParseOverride(text string) (Override, error) {
	target, value, assigns := strings.Cut(text, "=")
	dot := strings.LastIndexByte(target, '.')
	if !assigns || dot <= 0 || dot == len(target)-1 {
		return Override{}, errors.New("--set: write VERTEX.NAME=VALUE or VERTEX.ROLE.NAME=VALUE") // the text may be a secret
	}
	return Override{Label: target[:dot], Name: target[dot+1:], Value: value}, nil
}

// overridesOf returns what the command line sets in a container.
func (l *loader) overridesOf(c *Container) map[string]string {
	values := map[string]string{}
	if l.StateURL != "" {
		values["STATE_URL"] = l.StateURL
	}
	if l.Once && c.Node.Kind == node.KindSource {
		values[config.Prefix(c.Node.Name)+"MODE"] = "batch"
	}
	for _, override := range l.Overrides {
		if override.Label == c.Label {
			values[c.variableOf(override.Name)] = override.Value
		}
	}
	return values
}

// variableOf takes a name in lower case for one of the node's options, as the short form does.
func (c *Container) variableOf(name string) string {
	if c.isShort && name == strings.ToLower(name) {
		return config.Prefix(c.Node.Name) + strings.ToUpper(name)
	}
	return name
}

// checkOverridesAreUsed refuses a name that nothing reads. Those with the node's prefix, the node has refused itself.
func (l *loader) checkOverridesAreUsed(c *Container, variables *config.Variables) {
	for _, o := range l.Overrides {
		hasKnownPrefix := slices.ContainsFunc([]string{config.Prefix(c.Node.Name), "NUMASTASH_", "STATE_", "AWS_"}, func(prefix string) bool { return strings.HasPrefix(c.variableOf(o.Name), prefix) })
		isInYAML := slices.ContainsFunc(c.Env, func(v envVar) bool { return v.Name == o.Name || strings.Contains(v.Value, "$("+o.Name+")") })
		l.require(o.Label != c.Label || hasKnownPrefix || isInYAML || variables.WasRead(o.Name), o.position(),
			"nothing reads %s: the options of the %s %s start with %s", o.Name, c.Node.Kind, c.Node.Name, config.Prefix(c.Node.Name))
	}
}

func (o Override) position() config.Position {
	return config.Position{File: "--set " + o.Label + "." + o.Name}
}

func (l *loader) checkOverrides() {
	var labels []string
	for _, p := range l.pipelines {
		for _, c := range p.Containers() {
			labels = append(labels, c.Label)
		}
	}
	for _, override := range l.Overrides {
		l.require(len(l.pipelines) == 0 || slices.Contains(labels, override.Label), override.position(),
			"there is no container %q; there are: %s", override.Label, strings.Join(labels, ", "))
	}
}
