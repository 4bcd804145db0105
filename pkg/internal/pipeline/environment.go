package pipeline

import (
	"cmp"
	"encoding/base64"
	"maps"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/internal/pipeline/short"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

type envVar struct {
	At        config.Position
	Name      string `yaml:"name"`
	Value     string `yaml:"value"`
	ValueFrom *struct {
		Secret    *KeyRef    `yaml:"secretKeyRef"`
		ConfigMap *KeyRef    `yaml:"configMapKeyRef"`
		Resource  *Unchecked `yaml:"resourceFieldRef"`
		Field     *struct {
			_    struct{} `also:"apiVersion"`
			Path string   `yaml:"fieldPath"`
		} `yaml:"fieldRef"`
	} `yaml:"valueFrom"`

	blockLine int // where the value starts, if it is a block that keeps its lines
}

type envSource struct {
	Prefix    string    `yaml:"prefix"`
	Secret    *storeRef `yaml:"secretRef"`
	ConfigMap *storeRef `yaml:"configMapRef"`
}

type storeRef struct {
	Name     string `yaml:"name"`
	Optional bool   `yaml:"optional"`
}

// KeyRef names a key of a Secret or ConfigMap.
type KeyRef struct {
	At       config.Position
	Name     string `yaml:"name"`
	Key      string `yaml:"key"`
	Optional bool   `yaml:"optional"`
}

// storeName names a Secret or a ConfigMap.
type storeName struct{ kind, name string }

func (l *loader) readStore(d decoder, kind string, root *yaml.Node) {
	var name string
	values, plain := map[string]string{}, map[string]string{}
	for section, content := range config.Entries(root) {
		switch section.Value {
		case "metadata":
			name = lookup(content, "name")
		case "data", "binaryData", "stringData":
			for key, value := range config.Entries(content) {
				if section.Value == "stringData" || section.Value == "data" && kind == "ConfigMap" {
					plain[key.Value] = value.Value
					continue
				}
				decoded, err := base64.StdEncoding.DecodeString(value.Value)
				d.require(err == nil, d.at(key), "%s of the %s is not base64; plain text goes under stringData", key.Value, kind)
				values[key.Value] = string(decoded)
			}
		}
	}
	maps.Copy(values, plain)
	l.stores[storeName{kind, name}] = values
}

// resolveEnvironment gives a container the variables that its pod would have.
func (l *loader) resolveEnvironment(r report, p *Pipeline, v *Vertex, c *Container) {
	c.overridden, c.ambient, c.secrets = l.overridesOf(c), map[string]string{}, map[string]string{}
	c.declared = maps.Clone(c.overridden)
	l.inherit(c, "NUMASTASH_") // the binary's own settings are every vertex's defaults
	c.ambient["NUMAFLOW_NAMESPACE"], c.ambient["NUMAFLOW_REPLICA"], c.ambient["NUMAFLOW_UD_CONTAINER_TYPE"] = p.Namespace, "0", string(c.Role)
	c.link = node.Buffer
	if p.IsMonoVertex() {
		c.link = node.Socket
		c.ambient["NUMAFLOW_MONO_VERTEX_NAME"] = p.Name
	} else {
		c.ambient["NUMAFLOW_PIPELINE_NAME"], c.ambient["NUMAFLOW_VERTEX_NAME"] = p.Name, v.Name
	}
	for _, source := range c.EnvFrom {
		l.addAll(c, "ConfigMap", source.ConfigMap, source.Prefix)
		l.addAll(c, "Secret", source.Secret, source.Prefix)
	}
	for _, variable := range c.Env {
		r.require(variable.Name != "", variable.At, "a variable needs a name")
		r.require(variable.Value == "" || variable.ValueFrom == nil, variable.At, "%s has both value and valueFrom", variable.Name)
		if _, isOverridden := c.overridden[variable.Name]; isOverridden {
			continue
		}
		if variable.ValueFrom == nil {
			c.declared[variable.Name] = Expand(variable.Value, c.Environment())
		} else if value, ok := l.valueFrom(r, p, v, c, variable); ok {
			c.declared[variable.Name] = value
			if variable.ValueFrom.Secret != nil {
				c.secrets[variable.Name] = value
			}
		}
	}
}

// inherit gives a container this process's variables that start with a prefix.
func (l *loader) inherit(c *Container, prefix string) {
	for name, value := range l.Environ {
		if strings.HasPrefix(name, prefix) && !strings.HasPrefix(name, "NUMAFLOW_") {
			c.ambient[name] = value
		}
	}
}

func (l *loader) addAll(c *Container, kind string, ref *storeRef, prefix string) {
	if ref == nil {
		return
	}
	values, inFiles := l.stores[storeName{kind, ref.Name}]
	for key, value := range values {
		c.ambient[prefix+key] = value
		if kind == "Secret" {
			c.secrets[prefix+key] = value
		}
	}
	if inFiles {
		return
	}
	l.inherit(c, prefix) // its keys are unknown, so any variable of the process may be one
	if !ref.Optional {
		c.absentStore = kind + " " + ref.Name
	}
}

func (l *loader) valueFrom(r report, p *Pipeline, v *Vertex, c *Container, variable envVar) (value string, ok bool) {
	from, holder := variable.ValueFrom, "the pod"
	kind, ref := "Secret", from.Secret
	if ref == nil {
		kind, ref = "ConfigMap", from.ConfigMap
	}
	if ref != nil {
		holder = "the key " + ref.Key + " of the " + kind + " " + ref.Name
		if value, ok = l.stores[storeName{kind, ref.Name}][ref.Key]; ok {
			return value, true
		}
	}
	name := variable.Name
	if _, isExported := l.Environ[name]; !isExported && ref != nil && name == short.RenamedPrefix+ref.Key {
		name = ref.Key
	}
	value, ok = l.Environ[name]
	if ok || ref != nil && ref.Optional {
		return value, ok
	}
	if from.Field != nil {
		if value, ok = map[string]string{"metadata.namespace": p.Namespace, "metadata.name": p.Name + "-" + v.Name + "-0"}[from.Field.Path]; ok {
			return value, true
		}
	}
	if c.isShort {
		r.onlyHere(variable.At, "${%s} is not set: export it here, and on a cluster make it %s", name, holder)
	} else {
		r.onlyHere(variable.At, "%s comes from %s, which is not in the files: add it to them, or export %s", name, holder, name)
	}
	c.unresolved = append(c.unresolved, variable.Name)
	return "", false
}

func (p *Pipeline) resolveToken(r report, http *HTTP) {
	ref := http.Auth.Token
	if ref == nil {
		return
	}
	http.Token = p.Secret(ref)
	if http.Token == "" {
		r.onlyHere(ref.At, "the token is the key %s of the Secret %s, which is not in the files: add it to them, or export %s", ref.Key, ref.Name, ref.Key)
	}
}

// Secret returns a secret of one of Numaflow's built-ins, or "". Without the Secret, it is the variable of the key's name.
func (p *Pipeline) Secret(ref *KeyRef) string {
	return strings.TrimSuffix(cmp.Or(p.loader.stores[storeName{"Secret", ref.Name}][ref.Key], p.loader.Environ[ref.Key]), "\n")
}

// StandIn returns a container in which a node, with some options, plays one of Numaflow's built-ins.
func (p *Pipeline) StandIn(v *Vertex, role wire.Role, name string, options map[string]string) (*Container, error) {
	definition, err := p.Catalog.Find(roleCommands[role].kind, name)
	if err != nil {
		return nil, err
	}
	c := &Container{Node: definition, Role: role, Label: Label(v.Name, role)}
	p.loader.resolveEnvironment(report{}, p, v, c) // it has no env to report on
	for option, value := range options {
		c.declared[config.Prefix(name)+option] = value
	}
	return c, nil
}

var dependent = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// Expand does what Kubernetes does to a value: $(NAME) is an earlier variable, if there is one, and $$ is $.
func Expand(value string, earlier map[string]string) string {
	return dependent.ReplaceAllStringFunc(value, func(match string) string {
		if match == "$$" {
			return "$"
		}
		if value, ok := earlier[match[2:len(match)-1]]; ok {
			return value
		}
		return match
	})
}
