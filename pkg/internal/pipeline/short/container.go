package short

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
	y "github.com/numastash/numastash/pkg/internal/sys/yamltree"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

// container is a numastash node with its environment.
type container struct {
	line       int
	role       wire.Role
	home       place // where it stands on this machine
	definition *node.Definition
	image      string
	env        []variable
	steps      *yaml.Node // of a chain
	// nodes are its own definition, and those of its steps.
	nodes []*node.Definition
	// files are those that it reads from ConfigMaps.
	files []string
	// plainSecrets are the keys of the secrets that the form spells out.
	plainSecrets []*yaml.Node
}

type variable struct {
	line        int
	name, value string // the value as Kubernetes reads it, with $(NAME) and $$
	secretKey   string
	isOptional  bool
	isPodName   bool
}

const (
	// PodName is the variable that holds the pod's name.
	PodName = "HOSTNAME"
	// RenamedPrefix stands before the name of a user's variable that would be taken for a setting.
	RenamedPrefix = "SECRET_"
)

var commands = map[node.Kind]string{node.KindSource: "source", node.KindFilter: "map", node.KindReducer: "reduce", node.KindSink: "sink"}

func (c *container) args() *yaml.Node {
	if c.home.role == wire.Transformer {
		return y.Texts("transform", c.definition.Name)
	}
	return y.Texts(commands[c.definition.Kind], c.definition.Name)
}

// remembers reports whether any of its filters must see all events.
func (c *container) remembers() bool {
	return slices.ContainsFunc(c.nodes, func(d *node.Definition) bool { return d.OneReplica })
}

func (g *graph) emptyContainer(p *part, definition *node.Definition, role wire.Role) *container {
	c := &container{line: p.line, role: role, definition: definition, nodes: []*node.Definition{definition}}
	c.image = cmp.Or(g.text(p.keys, "image"), g.text(g.keys, "image"))
	for key, value := range g.entries(g.keys["env"], "env") {
		text := g.scalar(value, key.Value)
		if config.LooksSecret(key.Value) && !strings.HasSuffix(key.Value, "_FILE") {
			c.inspectSecret(key, value)
		}
		text = config.Reference.ReplaceAllStringFunc(forKubernetes(text), func(match string) string {
			name, _, hasDefault := strings.Cut(match[2:len(match)-1], ":")
			g.require(!hasDefault, key.Line, "under env, a variable can have no default")
			if name == key.Value {
				c.declare(variable{line: key.Line, name: name, secretKey: name})
				return ""
			}
			return "$(" + c.declareReference(key.Line, name, false) + ")"
		})
		c.declare(variable{line: key.Line, name: key.Value, value: text})
	}
	return c
}

func (g *graph) newContainer(p *part, role wire.Role) *container {
	c := g.emptyContainer(p, p.definition, role)
	for key, value := range g.entries(p.options, "the options of "+p.definition.Name) {
		if isNull(value) {
			continue
		}
		option := optionOf(p.definition, key.Value)
		if option.Type.Kind == config.KindSecret {
			c.inspectSecret(key, value)
		}
		value = y.Copy(value)
		if !option.IsVerbatim() && c.declareReferences(value) {
			c.declare(variable{name: config.ExpandVariables, value: "true"})
		}
		c.set(variable{line: key.Line, name: c.variableOf(key.Value), value: forKubernetes(OptionText(value))})
	}
	if state := g.text(p.keys, "state"); state != "" {
		g.require(state == "none" || strings.HasPrefix(state, "s3://"), p.keys["state"].Line, "state takes an s3:// URL or none; without it, a cluster uses a volume and run uses --state")
		c.set(variable{line: p.keys["state"].Line, name: "STATE_URL", value: forKubernetes(state)})
	}
	return c
}

// OptionText returns what the variable of an option holds.
func OptionText(value *yaml.Node) string {
	if value.Kind == yaml.ScalarNode {
		return value.Value
	}
	return strings.TrimSpace(y.Encode(y.Inline(value)))
}

func (g *graph) newChain(p *part, role wire.Role) *container {
	chain, err := g.catalog.Find(node.KindFilter, "chain")
	if !g.require(err == nil, p.line, "%v", err) {
		chain = &node.Definition{}
	}
	c := g.emptyContainer(p, chain, role)
	c.steps = y.At(p.line, y.List())
	return c
}

func (g *graph) addSteps(c *container, steps *yaml.Node) {
	if !isNull(steps) && g.require(steps.Kind == yaml.SequenceNode, steps.Line, "steps must be a list, with a dash before each filter") {
		steps = y.Copy(steps)
		g.inspectSteps(c, steps)
		c.steps.Content = append(c.steps.Content, steps.Content...)
	}
}

// inspectSteps finds the nodes and variables of some steps. The chain itself reports what is wrong with them.
func (g *graph) inspectSteps(c *container, steps *yaml.Node) {
	for _, step := range steps.Content {
		if step.Kind != yaml.MappingNode {
			continue
		}
		for key, value := range config.Entries(step) {
			definition, err := g.catalog.Find(node.KindFilter, key.Value)
			switch {
			case key.Value == "then" || key.Value == "else":
				g.inspectSteps(c, value)
			case err != nil || value.Kind != yaml.MappingNode:
				c.declareReferences(value)
			default:
				g.inspectOptions(c, definition, value)
			}
		}
	}
}

func (g *graph) inspectOptions(c *container, definition *node.Definition, options *yaml.Node) {
	c.nodes = append(c.nodes, definition)
	for name, value := range config.Entries(options) {
		option := optionOf(definition, name.Value)
		if option.Type.Kind == config.KindSecret {
			c.inspectSecret(name, value)
		}
		if definition == c.definition && name.Value == Steps {
			g.inspectSteps(c, value)
		} else if !option.IsVerbatim() {
			c.declareReferences(value)
		}
	}
}

// optionOf returns a node's option in any letter case, or the zero Option.
func optionOf(definition *node.Definition, name string) config.Option {
	for _, option := range definition.Options() {
		if strings.EqualFold(option.Name, name) {
			return option
		}
	}
	return config.Option{}
}

func (c *container) inspectSecret(key, value *yaml.Node) {
	if !isNull(value) && value.Value != "" && !config.Reference.MatchString(value.Value) {
		c.plainSecrets = append(c.plainSecrets, key)
	}
}

// declareReferences gives the container each ${NAME} of a tree, and reports whether there is one.
func (c *container) declareReferences(n *yaml.Node) (found bool) {
	n.Value = config.Reference.ReplaceAllStringFunc(n.Value, func(match string) string {
		groups := config.Reference.FindStringSubmatch(match)
		found = true
		return "${" + c.declareReference(n.Line, groups[1], groups[2] != "") + groups[2] + "}"
	})
	for _, child := range n.Content {
		found = c.declareReferences(child) || found
	}
	return found
}

// declareReference returns the name of a variable that comes from the Secret.
func (c *container) declareReference(line int, key string, hasDefault bool) string {
	name := key
	isPrefix := func(prefix string) bool { return strings.HasPrefix(strings.ToUpper(key), prefix) }
	if slices.ContainsFunc([]string{config.Prefix(c.definition.Name), "STATE_", "NUMASTASH_", "NUMAFLOW_", "VAR_"}, isPrefix) {
		name = RenamedPrefix + key
	}
	v := c.declare(variable{line: line, name: name, secretKey: key, isOptional: true, isPodName: key == PodName})
	v.isOptional = v.isOptional && hasDefault
	return name
}

func (c *container) variableOf(option string) string {
	return config.Prefix(c.definition.Name) + strings.ToUpper(option)
}

// find returns a variable, or nil.
func (c *container) find(name string) *variable {
	if i := slices.IndexFunc(c.env, func(v variable) bool { return v.name == name }); i >= 0 {
		return &c.env[i]
	}
	return nil
}

// declare adds a variable, or returns the one of that name that is there.
func (c *container) declare(v variable) *variable {
	if c.find(v.name) == nil {
		c.env = append(c.env, v)
	}
	return c.find(v.name)
}

func (c *container) set(v variable) {
	*c.declare(v) = v
}

// setDefault gives an option a value unless it has one, and reports whether it has that value now.
func (c *container) setDefault(option, value string) bool {
	return c.declare(variable{name: c.variableOf(option), value: value}).value == value
}

// stepsText is what a chain reads.
func (c *container) stepsText() string {
	if len(c.steps.Content) == 0 { // a chain needs a step
		return "- mutate: {}\n"
	}
	return y.Encode(c.steps)
}

// forKubernetes keeps Kubernetes from expanding $$ and $(…) in a value.
func forKubernetes(value string) string {
	var escaped strings.Builder
	for i := range len(value) {
		escaped.WriteByte(value[i])
		if strings.HasPrefix(value[i:], "$$") || strings.HasPrefix(value[i:], "$(") {
			escaped.WriteByte('$')
		}
	}
	return escaped.String()
}

// imageName adds the interpreter that a node needs to the image's tag, as make image does.
func (c *container) imageName() string {
	image := cmp.Or(c.image, "numastash:latest")
	i := slices.IndexFunc(c.nodes, func(d *node.Definition) bool { return d.Interpreter != "" })
	if i < 0 {
		return image
	}
	interpreter := c.nodes[i].Interpreter
	name, isLatest := strings.CutSuffix(image, ":latest")
	switch {
	case isLatest || !strings.Contains(image[strings.LastIndex(image, "/")+1:], ":"):
		return name + ":" + interpreter
	case strings.HasSuffix(image, interpreter) || strings.Contains(image, "@"):
		return image
	default:
		return image + "-" + interpreter
	}
}

func (v variable) tree(secret string) *yaml.Node {
	name, value := y.Pair("name", v.name), y.Block(v.value)
	switch {
	case v.isPodName:
		return y.Map(name, y.Entry("valueFrom", y.Inline(y.Under("fieldRef", y.Under("fieldPath", y.Text("metadata.name"))))))
	case v.secretKey != "":
		ref := y.Map(y.Pair("name", secret), y.Pair("key", v.secretKey))
		if v.isOptional {
			y.Add(ref, y.Entry("optional", y.Bare("true")))
		}
		return y.Map(name, y.Entry("valueFrom", y.Inline(y.Under("secretKeyRef", ref))))
	case value.Style == yaml.LiteralStyle:
		return y.Map(name, y.Entry("value", value))
	default:
		return y.Fitted(y.Map(name, y.Entry("value", value)))
	}
}
