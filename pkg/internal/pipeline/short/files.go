package short

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	y "github.com/numastash/numastash/pkg/internal/sys/yamltree"
)

// configMap holds files that travel with the pipeline.
type configMap struct {
	name  string
	files []file
	size  int
}

type file struct {
	key, content string
	path         string // below filesFolder
}

const (
	// filesFolder stands in a pod for the root and the working folder of this machine.
	filesFolder       = "/etc/numastash"
	maxConfigMapBytes = 1 << 20
	// kubectl apply keeps a copy of each resource, as JSON, in an annotation of at most 256 KiB.
	maxAppliedBytes = 192 << 10
)

// carry puts a file that a setting names into a ConfigMap, or those of a folder.
func (c *compiler) carry(own *container, name string) {
	if entries, err := os.ReadDir(name); err == nil {
		for _, entry := range entries {
			if entry.Name()[0] != '.' {
				c.carry(own, path.Join(name, entry.Name()))
			}
		}
		return
	}
	content, err := readToCarry(name)
	if err != nil {
		c.note(own.line, "%s does not travel with the pipeline, since %v: mount it from a volume", name, err)
		return
	}
	if holder, isNew := c.addFile(own, name, content); isNew {
		c.note(own.line, "%s is copied, whole, into the ConfigMap %s", name, holder.name)
	}
}

// readToCarry says in its error why a file cannot travel.
func readToCarry(name string) (string, error) {
	switch info, err := os.Stat(name); {
	case errors.Is(err, fs.ErrNotExist):
		return "", errors.New("it is not on this machine")
	case err == nil && !info.Mode().IsRegular():
		return "", errors.New("it is no plain file")
	case err == nil && info.Size() > maxConfigMapBytes:
		return "", errors.New("a ConfigMap holds only 1 MiB")
	}
	content, err := os.ReadFile(name)
	if strings.Contains(string(content), "PRIVATE KEY-----") {
		return "", errors.New("it holds a private key")
	}
	return string(content), err
}

// addFile puts a file into the first ConfigMap that has room for it and lacks its name, unless it is in one.
func (c *compiler) addFile(own *container, name, content string) (holder *configMap, isNew bool) {
	const maxKey = 200
	base := path.Base(name)
	added := file{content: content, path: path.Join("/", name)[1:]}
	added.key = regexp.MustCompile(`[^-._a-zA-Z0-9]|^\.`).ReplaceAllString(base[max(len(base)-maxKey, 0):], "_")
	own.files = append(own.files, added.path)
	for _, m := range c.configMaps {
		if i := slices.IndexFunc(m.files, func(f file) bool { return f.path == added.path }); i >= 0 {
			c.require(m.files[i].content == content, own.line, "%s and another file would both be %s in a pod: write both paths alike, relative or absolute", name, path.Join(filesFolder, added.path))
			return m, false
		}
	}
	i := slices.IndexFunc(c.configMaps, func(m *configMap) bool {
		return m.size+len(content) <= maxAppliedBytes && !slices.ContainsFunc(m.files, func(f file) bool { return f.key == added.key })
	})
	if i < 0 {
		i = len(c.configMaps)
		c.configMaps = append(c.configMaps, &configMap{name: strings.TrimSuffix(fmt.Sprint(c.Name, "-files-", i+1), "-1")})
	}
	holder = c.configMaps[i]
	holder.files = append(holder.files, added)
	holder.size += len(content)
	if holder.size > maxAppliedBytes {
		c.note(own.line, "the ConfigMap %s is too large for a plain kubectl apply: add --server-side", holder.name)
	}
	return holder, true
}

// filesVolume returns one that has the files of some containers at their paths, or nil.
func (c *compiler) filesVolume(containers []*container) y.Entries {
	sources := y.List()
	for _, m := range c.configMaps {
		items := y.List()
		for _, f := range m.files {
			if slices.ContainsFunc(containers, func(own *container) bool { return slices.Contains(own.files, f.path) }) {
				items.Content = append(items.Content, y.Map(y.Pair("key", f.key), y.Pair("path", f.path)))
			}
		}
		if items.Content != nil {
			sources.Content = append(sources.Content, y.Under("configMap", y.Map(y.Pair("name", m.name), y.Entry("items", items))))
		}
	}
	if sources.Content == nil {
		return nil
	}
	return y.Entry("projected", y.Under("sources", sources))
}

func (m *configMap) resource() *yaml.Node {
	data, binary := y.Map(), y.Map()
	for _, f := range m.files {
		if utf8.ValidString(f.content) {
			y.Add(data, y.Entry(f.key, y.Block(f.content)))
		} else {
			y.Add(binary, y.Pair(f.key, base64.StdEncoding.EncodeToString([]byte(f.content))))
		}
	}
	return newResource("v1", "ConfigMap", m.name, append(y.Entry("data", y.NonEmpty(data)), y.Entry("binaryData", y.NonEmpty(binary))...))
}
