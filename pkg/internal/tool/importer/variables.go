package importer

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/lang/logstash"
)

// container is a numastash node with its environment.
type container struct {
	command, node string
	imageTag      string // if it is not latest
	env           []variable
	files         []*file  // of ConfigMaps, that it reads
	ports         []string // at which it listens, as in 514/UDP
}

type variable struct {
	name, value string // the value as Kubernetes reads it, with $(NAME) and $$
	secretKey   string
	optional    bool
	isPodName   bool
}

const maxVariables = 1000

var (
	// secretField is narrower, since a log's fields are often about tokens, cookies and signatures.
	secretField = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(passw(or)?d|pwd|secret|token|authorization|(api|secret|access|private|license)[-_]?key)\]?$`)
	})
	// tokenInPath finds an id and its token, as in /bot123:TOKEN/.
	tokenInPath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`://[^/]+/([^/:,]+/)*\w*\d:\w`) })
)

// declare adds a variable, or returns the one of that name that is there.
func (c *container) declare(v variable) *variable {
	if i := slices.IndexFunc(c.env, func(other variable) bool { return other.name == v.name }); i >= 0 {
		return &c.env[i]
	}
	c.env = append(c.env, v)
	return &c.env[len(c.env)-1]
}

func (c *container) declarePodName(name string) {
	*c.declare(variable{name: name}) = variable{name: name, value: "pod", isPodName: true} // the value serves the checks
}

// needs reports whether the container has a variable that only the cluster can give.
func (c *container) needs(name string) bool {
	return slices.ContainsFunc(c.env, func(v variable) bool { return v.name == name && (v.isPodName || v.secretKey != "" && !v.optional) })
}

// ownName keeps a user's variable from being taken for a setting.
func (c *container) ownName(name string) string {
	for _, prefix := range []string{config.Prefix(c.node), "STATE_", "NUMASTASH_", "NUMAFLOW_", "VAR_"} {
		if strings.HasPrefix(strings.ToUpper(name), prefix) {
			name = "LOGSTASH_" + name
		}
	}
	return strings.ReplaceAll(name, ".", "_")
}

// declareVariables gives the container each ${NAME} of a text, and returns the text with the
// container's names. A chain reads defaults itself; for any other node a default is the variable's value.
func (im *importer) declareVariables(c *container, at config.Position, text string) string {
	return logstash.Variable().ReplaceAllStringFunc(text, func(match string) string {
		groups := logstash.Variable().FindStringSubmatch(match)
		key, name, fallback := groups[1], c.ownName(groups[1]), groups[2]
		switch {
		case len(c.env) >= maxVariables:
			im.Errorf(at, "a container has more variables than the limit of %d", maxVariables)
		case c.needs(key):
			return "${" + key + "}"
		case key == "HOSTNAME" && fallback == "":
			c.declarePodName(key)
		case fallback == "" || config.LooksSecret(key) || hasLogin(fallback):
			im.requireSecret(c, at, key, name, "${"+key+"}")
		case c.node == "chain":
			c.declare(variable{name: name, secretKey: key, optional: true})
			im.Notef(at, "${%s} has its default unless the Secret %s has the key %s (for run, export %s)", key, im.Name, key, name)
			return "${" + name + fallback + "}"
		default:
			value := forKubernetes(fallback[1:], false)
			for c.declare(variable{name: name, value: value}).value != value {
				name += "_"
			}
			im.Notef(at, "${%s} is the variable %s, set to its default: change it in the YAML, or with run --set", key, name)
		}
		return "${" + name + "}"
	})
}

// isSecretField reports whether a filter would write a secret that stands in the configuration itself, if only as a default.
func isSecretField(name, value string) bool {
	references := logstash.Variable().FindAllStringSubmatch(value, -1)
	hasDefault := slices.ContainsFunc(references, func(groups []string) bool { return len(groups[2]) > len(":") })
	isWritten := value != "" && !strings.Contains(value, "%{") && references == nil
	return (isWritten || hasDefault) && (secretField().MatchString(name) || hasLogin(value))
}

// hasLogin reports whether a URL names a user, or has a secret in its path or query.
func hasLogin(url string) bool {
	address, query, _ := strings.Cut(url, "?")
	return strings.Contains(address, "://") && (strings.Contains(address, "@") || tokenInPath().MatchString(address) || config.LooksSecret(query))
}

func (p *plugin) variableName(option string) string {
	return config.Prefix(p.container.node) + strings.ToUpper(option)
}

// Hide takes an option out, and makes it come from the Secret.
func (p *plugin) Hide(name string) {
	if o := p.Take(name); o != nil {
		p.hide(*o)
	}
}

// hide makes an option's variable come from the Secret, in place of a value that is written nowhere.
func (p *plugin) hide(o logstash.Option) {
	key, what := p.secretKey(o)
	p.im.requireSecret(p.container, o.At, key, p.variableName(o.Name), what)
}

// secretKey is the name of the variable that is an option's whole value, or else a new one.
func (p *plugin) secretKey(o logstash.Option) (key, what string) {
	if groups := logstash.Variable().FindStringSubmatch(o.Value.Text); groups != nil && groups[0] == o.Value.Text {
		return groups[1], "${" + groups[1] + "}"
	}
	const maxKey = 60
	return strings.ToUpper(strings.ReplaceAll(p.im.unique(dnsLabel(p.nodeName+"-"+o.Name, maxKey)), "-", "_")), "the value of " + o.Written
}

// hideBehindReference is [plugin.hide] for a value that is only a part of a variable.
func (p *plugin) hideBehindReference(o logstash.Option) string {
	key, what := p.secretKey(o)
	name := p.container.ownName(key)
	p.im.requireSecret(p.container, o.At, key, name, what)
	return "${" + name + "}"
}

// HideEntries does that for some of the values in a map.
func (p *plugin) HideEntries(name, what string, isSecret func(key, value string) bool) {
	o := p.Find(name)
	if o == nil {
		return
	}
	o.Value = o.Value.AsHash()
	o.Value.Entries = slices.Clone(o.Value.Entries)
	for i, e := range o.Value.Entries {
		hide := func(v logstash.Value) logstash.Value {
			if !isSecret(e.Name, v.Text) {
				return v
			}
			hidden := logstash.Entry{At: o.At, Name: e.Name, Value: v}
			return logstash.Value{Text: p.hideBehindReference(logstash.Option{Entry: hidden, Written: what + " " + e.Name})}
		}
		value := hide(e.Value)
		value.Items = slices.Clone(value.Items)
		for j, item := range value.Items {
			value.Items[j] = hide(item)
		}
		o.Value.Entries[i].Value = value
	}
}

// requireSecret makes a variable one that the Secret must have.
func (im *importer) requireSecret(c *container, at config.Position, key, name, what string) {
	*c.declare(variable{name: name}) = variable{name: name, secretKey: key}
	im.Notef(at, "put %s into the Secret %s, under the key %s (for run, export %s)", what, im.Name, key, name)
}

// forKubernetes keeps Kubernetes from expanding $$ and $(…) in a value. With references, it has it expand each ${NAME}.
func forKubernetes(value string, references bool) string {
	var escaped strings.Builder
	for i := range len(value) {
		escaped.WriteByte(value[i])
		if strings.HasPrefix(value[i:], "$$") || strings.HasPrefix(value[i:], "$(") {
			escaped.WriteByte('$')
		}
	}
	if references {
		return logstash.Variable().ReplaceAllString(escaped.String(), "$$($1)")
	}
	return escaped.String()
}
