package pipeline

import (
	"maps"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/internal/pipeline/short"
)

// WrittenCondition returns the condition that the short form has for an edge, or "".
func (p *Pipeline) WrittenCondition(from, to string) string {
	return p.conditions[[2]string{from, to}]
}

// Variable is one of a container's, as it was written.
type Variable struct {
	Name string
	// Value may be a secret that is spelled out, but never one from a Secret or from the environment.
	Value string
	// Origin says where the value comes from, unless it is written beside the name.
	Origin string
}

// Variables lists those of the container's env, and those that the command line sets.
func (c *Container) Variables() (variables []Variable) {
	for _, v := range c.Env {
		switch _, isOverridden := c.overridden[v.Name]; {
		case isOverridden:
		case !c.isShort:
			variables = append(variables, Variable{Name: v.Name, Value: v.Value, Origin: v.origin()})
		case v.ValueFrom == nil && v.Name != config.ExpandVariables: // the others only serve a ${NAME}
			variables = append(variables, Variable{Name: v.Name, Value: c.WithWrittenReferences(Expand(v.Value, nil))})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.overridden)) {
		variables = append(variables, Variable{Name: name, Value: c.overridden[name], Origin: "the command line"})
	}
	return variables
}

// IsFromSecret reports whether a Secret gives a variable its value.
func (c *Container) IsFromSecret(name string) bool {
	return c.secrets[name] != ""
}

// WithWrittenReferences gives each ${NAME} that the short form has renamed the name that the user wrote.
func (c *Container) WithWrittenReferences(text string) string {
	for _, v := range c.Env {
		if from := v.ValueFrom; c.isShort && from != nil && from.Secret != nil && v.Name == short.RenamedPrefix+from.Secret.Key {
			text = strings.ReplaceAll(text, "${"+v.Name, "${"+from.Secret.Key)
		}
	}
	return text
}

func (v *envVar) origin() string {
	switch from := v.ValueFrom; {
	case from == nil:
		return ""
	case from.Secret != nil:
		return "the key " + from.Secret.Key + " of the Secret " + from.Secret.Name
	case from.ConfigMap != nil:
		return "the key " + from.ConfigMap.Key + " of the ConfigMap " + from.ConfigMap.Name
	default:
		return "the pod"
	}
}

// Files returns the paths of the files and folders that the settings of all nodes name to be read at start-up.
func (p *Pipeline) Files() (paths []string) {
	for _, c := range p.Containers() {
		if c.checked != nil {
			paths = append(paths, c.checked.Files()...)
		}
	}
	return paths
}

// Redactor returns what [Pipeline.Redact] does, for the secrets of the sinks too.
func (p *Pipeline) Redactor() func(string) string {
	containers := slices.DeleteFunc(p.Containers(), func(c *Container) bool { return c.checked == nil })
	return func(text string) string {
		for _, c := range containers {
			text = c.checked.Redact(text)
		}
		return text
	}
}

// MaskerFrom returns the first vertex that masks, of a vertex and those to which a path leads from it, or nil.
func (p *Pipeline) MaskerFrom(from *Vertex) *Vertex {
	for _, v := range p.Reached(from) {
		if slices.ContainsFunc(v.containers(), func(c *Container) bool { return c.masks }) {
			return v
		}
	}
	return nil
}
