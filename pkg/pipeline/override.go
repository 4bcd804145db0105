package pipeline

import (
	"fmt"
	"slices"
	"strings"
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
		return Override{}, fmt.Errorf("--set %s: write VERTEX.NAME=VALUE or VERTEX.ROLE.NAME=VALUE", target)
	}
	return Override{Label: target[:dot], Name: target[dot+1:], Value: value}, nil
}

func (l *loader) overridesOf(label string) map[string]string {
	values := map[string]string{}
	for _, override := range l.Overrides {
		if override.Label == label {
			values[override.Name] = override.Value
		}
	}
	return values
}

func (l *loader) checkOverrides() {
	var labels []string
	for _, p := range l.pipelines {
		for _, c := range p.Containers() {
			labels = append(labels, c.Label)
		}
	}
	for _, override := range l.Overrides {
		l.require(len(l.pipelines) == 0 || slices.Contains(labels, override.Label), Position{File: "--set " + override.Label + "." + override.Name},
			"there is no container %q; there are: %s", override.Label, strings.Join(labels, ", "))
	}
}
