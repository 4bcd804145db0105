package studio

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	y "github.com/numastash/numastash/pkg/internal/sys/yamltree"
	"github.com/numastash/numastash/pkg/node"
)

// setting is an option as the user has written it.
type setting struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// Remark stands beside the value, or in its place.
	Remark string `json:"remark,omitempty"`
}

const (
	stepsOption = "STEPS" // which is shown as the steps that follow its node
	notShown    = "not shown"
)

// The variables of the binary, of the state store and for templates.
var sharedPrefixes = []string{"NUMASTASH_", "STATE_", event.VariablePrefix}

// settingsOfContainer shows the value only of a variable that is known to be no secret. A misspelled password is none of those.
func (l *nodeLister) settingsOfContainer() (settings []setting) {
	d := l.container.Node
	for _, v := range l.container.Variables() {
		option, isOwn := strings.CutPrefix(v.Name, config.Prefix(d.Name))
		isShared := slices.ContainsFunc(sharedPrefixes, func(prefix string) bool { return strings.HasPrefix(v.Name, prefix) })
		shown := setting{Name: v.Name, Remark: notShown}
		switch {
		case isOwn && option == stepsOption:
			continue
		case v.Value == "":
			shown.Remark = ""
		case isOwn:
			shown = l.showOption(d, option, parseCollection(v.Value))
		case isShared && !config.LooksSecret(v.Name):
			shown = setting{Value: l.showText(v.Value)}
		}
		shown.Name = v.Name
		if isOwn && l.pipeline.Short != nil {
			shown.Name = strings.ToLower(option)
		}
		if v.Origin != "" {
			shown.Remark = "from " + v.Origin
		}
		settings = append(settings, shown)
	}
	return settings
}

// parseCollection returns the list or map in a variable, or else its text.
func parseCollection(text string) *yaml.Node {
	if parsed, err := config.Parse(text); err == nil && parsed.Kind != yaml.ScalarNode && strings.IndexAny(text, "[{") == 0 {
		return parsed
	}
	return y.Text(text)
}

// tree is a block as it was parsed.
type tree struct{ root *yaml.Node }

func (t *tree) UnmarshalYAML(n *yaml.Node) error {
	t.root = n
	return nil
}

func (l *nodeLister) settingsOfStep(d *node.Definition, options config.Block) (settings []setting) {
	if !options.IsMap() {
		return nil
	}
	written, _ := config.As[tree](options) // it takes any map
	for name, value := range config.Entries(written.root) {
		// Without a value, the name may be the rest of a secret that has a comma and lacks quotes.
		if option := strings.ToUpper(name.Value); option != stepsOption && value.ShortTag() != "!!null" {
			shown := l.showOption(d, option, value)
			shown.Name = l.showText(name.Value)
			settings = append(settings, shown)
		}
	}
	return settings
}

func (l *nodeLister) showOption(d *node.Definition, name string, value *yaml.Node) setting {
	options := l.optionsOf(d)
	i := slices.IndexFunc(options, func(o config.Option) bool { return o.Name == name })
	switch {
	case isPlainReference(value.Value):
	case i < 0:
		return setting{Remark: notShown}
	case options[i].IsSensitive():
		return setting{Remark: "a secret, " + notShown}
	}
	if value.Kind == yaml.ScalarNode {
		return setting{Value: l.showText(value.Value)}
	}
	shown := y.Copy(value)
	l.hideInTree(shown)
	return setting{Value: strings.TrimSpace(y.Encode(y.Fitted(shown)))}
}

func (l *nodeLister) optionsOf(d *node.Definition) []config.Option {
	options := slices.Concat(d.Options(), node.CommonOptions(d.Kind))
	codecs := map[node.Kind]node.Kind{node.KindSource: node.KindDecoder, node.KindSink: node.KindEncoder}[d.Kind]
	for _, codec := range l.pipeline.Catalog.All(codecs) {
		options = append(options, codec.Options()...)
	}
	return options
}

func (l *nodeLister) showText(written string) string {
	return l.secrets.hideInSetting(l.container.WithWrittenReferences(written))
}

// hideInTree works on the texts before YAML's escapes could disguise a secret.
func (l *nodeLister) hideInTree(n *yaml.Node) {
	n.HeadComment = ""
	if shown := l.showText(n.Value); shown != n.Value {
		*n = *y.Text(shown)
	}
	if n.Kind == yaml.MappingNode {
		n.Style = 0
		for key, value := range config.Entries(n) {
			if value.Kind == yaml.ScalarNode && config.LooksSecret(key.Value) && !isPlainReference(value.Value) && !strings.Contains(value.Value, "%{") {
				*value = *y.Text(hidden)
			}
		}
	}
	for _, child := range n.Content {
		l.hideInTree(child)
	}
}
