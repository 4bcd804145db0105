package importer

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/lang/logstash"
)

// configMap holds files that travel with the resource.
type configMap struct {
	name  string
	files []*file
	size  int
}

type file struct {
	in           *configMap
	key, content string
	original     string // where it is on this machine
}

const (
	maxConfigMapBytes = 1 << 20
	// kubectl apply keeps a copy of each resource, as JSON, in an annotation of at most 256 KiB.
	maxAppliedBytes = 192 << 10
)

func (m *configMap) mountPath() string {
	return "/etc/numastash/" + m.name
}

func (f *file) path() string {
	return f.in.mountPath() + "/" + f.key
}

// originals returns where each of a container's files is on this machine, by its path in a pod.
func (c *container) originals() map[string]string {
	originals := map[string]string{}
	for _, f := range c.files {
		originals[f.path()] = f.original
	}
	return originals
}

// carry puts the files that an option names into ConfigMaps, and returns their paths in a pod.
func (p *plugin) carry(o *logstash.Option, paths logstash.Value) logstash.Value {
	if paths.Kind == logstash.List {
		paths.Items = slices.Clone(paths.Items)
		for i, path := range paths.Items {
			paths.Items[i] = p.carry(o, path)
		}
		return paths
	}
	if paths.Text == "" {
		return paths
	}
	original := p.Paths.Locate(logstash.WithDefaults(paths.Text))
	f, err := p.im.fileAt(o.At, original)
	if err != nil {
		p.Notef(o.At, "%s: %s: %s does not travel with the pipeline, since %v: mount it from a volume", p.Title, o.Written, paths.Text, err)
		return paths
	}
	p.Settle(o, paths.Text)
	if !slices.Contains(p.container.files, f) {
		p.container.files = append(p.container.files, f)
	}
	p.Notef(o.At, "%s is copied, whole, into the ConfigMap %s", original, f.in.name)
	return logstash.Value{Text: f.path()}
}

// fileAt adds a file of this machine once. The error says why it cannot travel.
func (all *installation) fileAt(at config.Position, original string) (*file, error) {
	for _, m := range all.configMaps {
		if i := slices.IndexFunc(m.files, func(f *file) bool { return f.original == original }); i >= 0 {
			return m.files[i], nil
		}
	}
	switch info, err := os.Stat(original); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, errors.New("it is not on this machine (see --path)")
	case err == nil && !info.Mode().IsRegular():
		return nil, errors.New("it is no plain file")
	case err == nil && info.Size() > maxConfigMapBytes:
		return nil, errors.New("a ConfigMap holds only 1 MiB")
	}
	content, err := os.ReadFile(original)
	if err != nil {
		return nil, err
	}
	if strings.Contains(string(content), "PRIVATE KEY-----") {
		return nil, errors.New("it holds a private key")
	}
	f := all.addFile(at, filepath.Base(original), string(content))
	f.original = original
	return f, nil
}

// addFile puts a file into the first ConfigMap that has room for it and lacks its name.
func (all *installation) addFile(at config.Position, name, content string) *file {
	const maxKey = 200
	key := regexp.MustCompile(`[^-._a-zA-Z0-9]|^\.`).ReplaceAllString(name[max(len(name)-maxKey, 0):], "_")
	i := slices.IndexFunc(all.configMaps, func(m *configMap) bool {
		return m.size+len(content) <= maxAppliedBytes && !slices.ContainsFunc(m.files, func(f *file) bool { return f.key == key })
	})
	if i < 0 {
		i = len(all.configMaps)
		all.configMaps = append(all.configMaps, &configMap{name: strings.TrimSuffix(fmt.Sprint(all.Name, "-files-", i+1), "-1")})
	}
	m := all.configMaps[i]
	f := &file{in: m, key: key, content: content}
	m.files = append(m.files, f)
	m.size += len(content)
	if m.size > maxAppliedBytes {
		all.Notef(at, "the ConfigMap %s is too large for a plain kubectl apply: add --server-side", m.name)
	}
	return f
}

// configMapsOf returns those that hold the files of some containers, of which any may be nil.
func configMapsOf(containers ...*container) (maps []*configMap) {
	for _, c := range containers {
		if c == nil {
			continue
		}
		for _, f := range c.files {
			if !slices.Contains(maps, f.in) {
				maps = append(maps, f.in)
			}
		}
	}
	return maps
}

func (m *configMap) resource() *yaml.Node {
	data, binary := mapping(), mapping()
	for _, f := range m.files {
		if utf8.ValidString(f.content) {
			data.Content = append(data.Content, entry(f.key, block(f.content))...)
		} else {
			binary.Content = append(binary.Content, entry(f.key, text(base64.StdEncoding.EncodeToString([]byte(f.content))))...)
		}
	}
	resource := newResource("v1", "ConfigMap", m.name, entry("data", data))
	if binary.Content != nil {
		resource.Content = append(resource.Content, entry("binaryData", binary)...)
	}
	return resource
}
