package importer

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/internal/pipeline/short"
	y "github.com/numastash/numastash/pkg/internal/sys/yamltree"
	"github.com/numastash/numastash/pkg/lang/logstash"
)

// secretField is narrower than [config.LooksSecret], since a log's fields are often about tokens, cookies and signatures.
var secretField = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(passw(or)?d|passphrase|_pass|pwd|secret|credentials?|token|authorization|(api|secret|access|private|license)[-_]?key)\]?$`)
})

// emptyDefault is that of ${NAME:}. It hides nothing, and lets a pipeline start without the variable.
const emptyDefault = ":"

// variables writes each ${NAME} of a text as the short form has it, and says where it comes from. A default that may be a secret is left out.
func (im *importer) variables(at config.Position, text string) string {
	return logstash.Variable().ReplaceAllStringFunc(text, func(match string) string {
		groups := logstash.Variable().FindStringSubmatch(match)
		key, fallback := keyOf(groups[1]), groups[2]
		switch {
		case key == short.PodName:
			return "${" + key + "}"
		case fallback == "" || fallback != emptyDefault && config.LooksSecret(key) || config.HasLogin(fallback):
			return im.require(at, key, "${"+groups[1]+"}")
		default:
			im.Notef(at, "${%s} has its default unless the Secret %s has the key %s (for run, export that)", groups[1], im.Name, key)
			return "${" + key + fallback + "}"
		}
	})
}

func keyOf(variable string) string {
	return strings.ReplaceAll(variable, ".", "_")
}

// require returns the reference to a key that the Secret must have.
func (im *importer) require(at config.Position, key, what string) string {
	if !im.required[key] {
		im.required[key] = true
		im.Notef(at, "put %s into the Secret %s, under the key %s (for run, export that)", what, im.Name, key)
	}
	return "${" + key + "}"
}

// toYAML writes an option's value.
func (im *importer) toYAML(at config.Position, v logstash.Value) *yaml.Node {
	switch v.Kind {
	case logstash.Number:
		return y.Bare(v.Text)
	case logstash.List:
		n := y.List()
		for _, item := range v.Items {
			n.Content = append(n.Content, im.toYAML(at, item))
		}
		return n
	case logstash.Hash:
		n := y.Map()
		for _, e := range v.Entries {
			y.Add(n, y.Entry(im.variables(at, e.Name), im.toYAML(at, e.Value)))
		}
		return n
	default:
		return y.Block(im.variables(at, v.Text))
	}
}

// isSecretField reports whether a filter would write a secret into a field.
func isSecretField(name, value string) bool {
	return secretField().MatchString(name) && isWritten(value)
}

// isWritten reports whether a value stands in the configuration itself, if only as a default.
func isWritten(value string) bool {
	references := logstash.Variable().FindAllStringSubmatch(value, -1)
	hasDefault := slices.ContainsFunc(references, func(groups []string) bool { return len(groups[2]) > len(emptyDefault) })
	return hasDefault || value != "" && !strings.Contains(value, "%{") && references == nil
}

// Hide takes an option out, and makes it come from the Secret.
func (p *plugin) Hide(name string) {
	if o := p.Take(name); o != nil {
		y.Add(p.hidden, y.Pair(o.Name, p.hide(*o)))
	}
}

// hide returns a variable in place of a value that is written nowhere. If the value is a variable already, it keeps its name.
func (p *plugin) hide(o logstash.Option) string {
	if groups := logstash.Variable().FindStringSubmatch(o.Value.Text); groups != nil && groups[0] == o.Value.Text {
		if groups[2] == emptyDefault {
			return p.im.variables(o.At, o.Value.Text)
		}
		return p.im.require(o.At, keyOf(groups[1]), "${"+groups[1]+"}")
	}
	const maxKey = 60
	key := p.im.unique(short.Label(p.nodeName+"-"+o.Name, maxKey))
	return p.im.require(o.At, strings.ToUpper(strings.ReplaceAll(key, "-", "_")), "the value of "+o.Written)
}

// HideEntries does that for some of the values in a map, at any depth, and for each URL with a login.
func (p *plugin) HideEntries(name, what string, isSecret func(key, value string) bool) {
	o := p.Find(name)
	if o == nil {
		return
	}
	o.Value = o.Value.AsHash().MapTexts(func(key string, v logstash.Value) logstash.Value {
		isCount := v.Kind == logstash.Number && !secretField().MatchString(key) // such as max_tokens, which a variable would make a text
		isLogin := config.HasLogin(v.Text) && isWritten(v.Text)
		if isCount || !isLogin && !isSecret(key, v.Text) {
			return v
		}
		hidden := logstash.Entry{At: o.At, Name: key, Value: v}
		return logstash.Value{Text: p.hide(logstash.Option{Entry: hidden, Written: what + " " + key})}
	})
}
