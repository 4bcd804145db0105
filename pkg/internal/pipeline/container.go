package pipeline

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

// Container is a user's container in a vertex.
type Container struct {
	_            struct{} `also:"imagePullPolicy,livenessProbe,ports,readinessProbe,securityContext"`
	At           config.Position
	Image        string        `yaml:"image"`
	Command      []string      `yaml:"command"`
	Args         []string      `yaml:"args"`
	Env          []envVar      `yaml:"env"`
	EnvFrom      []envSource   `yaml:"envFrom"`
	VolumeMounts []volumeMount `yaml:"volumeMounts"`
	Resources    resources     `yaml:"resources"`

	// Node is nil if the container is someone else's.
	Node *node.Definition
	Role wire.Role
	// IsOrdered says that its filter needs one event at a time.
	IsOrdered bool
	// SetsEventTime is false for a map, also where that stands in a transformer's place.
	SetsEventTime bool
	// Outline is that of its filter, if [Options] ask for it.
	Outline *node.Outline
	// Label names the container as --set does.
	Label string
	// Shards is how many replicas of a source must run, and Unbounded whether it has no end.
	Shards    int
	Unbounded bool

	connect             func(context.Context) error
	overridden, secrets map[string]string
	checked             *config.Variables // which know what the node takes for a secret
	tags                node.Tags         // nil if they are not known
	link                node.Link
	declared, ambient   map[string]string
	paths               []string   // of the files that the node reads or writes
	failures            [][]string // the sets of tags with which failed events leave
	ports               []string   // at which it listens, as in 514/UDP
	steps               *yaml.Node // of a chain in the short form
	stepNames           []string   // by which stubs can mean its steps
	rejectsTo           wire.Role  // of the sink that gets what this one rejects
	packEvents          int
	isShort             bool
	remembers           bool
	cannotResend        bool
	keepsState          bool
	encrypts, masks     bool
	makesLetters        bool
	takesLetters        bool
	isPartitioned       bool
	unresolved          []string // variables whose values are not at hand
	absentStore         string   // a Secret or ConfigMap of envFrom that is not at hand
}

type nodeCommand struct {
	command string
	kind    node.Kind
}

var reduceCommand = nodeCommand{"reduce", node.KindReducer}

// A container in each role is a numastash container if its args are this command and a node of this kind.
var roleCommands = map[wire.Role]nodeCommand{
	wire.Source:        {"source", node.KindSource},
	wire.Transformer:   {"transform", node.KindFilter},
	wire.Map:           {"map", node.KindFilter},
	wire.Sink:          {"sink", node.KindSink},
	wire.FallbackSink:  {"sink", node.KindSink},
	wire.OnSuccessSink: {"sink", node.KindSink},
}

// Arguments returns what the binary is called with.
func (c *Container) Arguments() []string {
	if len(c.Command) == 0 || len(c.Args) >= 2 { // a wrapper, such as an init, may stand before the binary
		return c.Args
	}
	return slices.Concat(c.Command[1:], c.Args)
}

// Environment returns all the container's variables.
func (c *Container) Environment() map[string]string {
	all := maps.Clone(c.ambient)
	maps.Copy(all, c.declared)
	return all
}

// Host returns a copy of base in which the container's node can be made.
func (c *Container) Host(base node.Host) *node.Host {
	base.Variables, base.Vertex, base.Link = config.NewVariables(c.declared, c.ambient), c.Label, c.link
	base.Secondary = c.Role == wire.FallbackSink || c.Role == wire.OnSuccessSink
	for name, value := range c.secrets {
		base.Variables.Hide(name, value)
	}
	return &base
}

// Replica returns the container as it is in the pod with an index.
func (c *Container) Replica(index int) *Container {
	replica := *c
	replica.ambient = maps.Clone(c.ambient)
	replica.ambient["NUMAFLOW_REPLICA"] = strconv.Itoa(index)
	return &replica
}

// Offline returns the container without a store, and with stand-ins for the secrets that are not at hand.
func (c *Container) Offline() *Container {
	offline := *c
	offline.declared = maps.Clone(c.declared)
	for _, name := range c.unresolved {
		offline.declared[name] = strings.ToLower(name)
	}
	offline.declared["STATE_URL"] = "none"
	return &offline
}

// SetDefault gives a variable the value that it has unless the user sets it.
func (c *Container) SetDefault(name, value string) {
	if _, given := c.ambient[name]; !given {
		c.ambient[name] = value
	}
}

// identify finds the container's node. The image is not looked at, since it may be a user's own build.
func (c *Container) identify(r report, catalog node.Catalog, isReduce bool) {
	want, args := roleCommands[c.Role], c.Arguments()
	if isReduce {
		want = reduceCommand
	}
	for _, other := range append(slices.Collect(maps.Values(roleCommands)), reduceCommand) {
		if len(args) < 2 || args[0] != other.command {
			continue
		}
		definition, err := catalog.Find(other.kind, args[1])
		_, isTypo := config.Nearest(args[1], catalog.Names(other.kind))
		isMapAsTransformer := c.Role == wire.Transformer && other == roleCommands[wire.Map]
		switch {
		case err != nil && !isTypo:
			continue
		case err != nil:
			r.errorf(c.At, "%v", err)
		case other == reduceCommand && c.Role == wire.Map && !isReduce:
			r.errorf(c.At, "the reducer %s needs a groupBy beside its container, with a window and a storage", args[1])
		case isReduce && other != want:
			r.errorf(c.At, "groupBy needs a reducer, but args name the %s %s", other.kind, args[1])
		case other.command != want.command && !isMapAsTransformer || len(args) > 2:
			r.errorf(c.At, "in this place args must be [%s, <%s>], not %q", want.command, want.kind, args)
		default:
			c.Node, c.SetsEventTime = definition, other == roleCommands[wire.Transformer]
		}
		return
	}
	r.onlyHere(c.At, "the image %s is someone else's, since its args are not [%s, <a numastash %s>]: it cannot be checked or run here", c.Image, want.command, want.kind)
}

// positionOf returns where a variable is written.
func (c *Container) positionOf(name string) config.Position {
	for _, variable := range slices.Backward(c.Env) {
		if variable.Name == name {
			return variable.At
		}
	}
	return c.At
}
