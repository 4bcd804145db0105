package pipeline

import (
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"

	"github.com/numastash/numastash/pkg/config"
)

// Mounts holds on disk the ConfigMaps that containers mount, so that nodes find those files outside a pod too.
type Mounts struct {
	roots []string
}

// Remove deletes the files.
func (m *Mounts) Remove() {
	for _, root := range m.roots {
		_ = os.RemoveAll(root) // it lies among the system's temporary files
	}
}

// write puts files, by their paths in a container, below a new folder.
func (m *Mounts) write(files map[string]string) (root string, err error) {
	root, err = os.MkdirTemp("", "numastash-mounts-")
	if err != nil {
		return "", err
	}
	m.roots = append(m.roots, root)
	for name, content := range files {
		file := filepath.Join(root, path.Join("/", name))
		err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(content), 0o600))
	}
	return root, err
}

// mountConfigMaps gives a container the files of those ConfigMaps that are at hand.
func (l *loader) mountConfigMaps(r report, w *Workload, c *Container) {
	files := map[string]string{}
	for _, mount := range c.VolumeMounts {
		for name, content := range l.filesOf(w, mount.Name) {
			if below, err := filepath.Rel(mount.SubPath, name); err == nil && filepath.IsLocal(below) {
				files[path.Join(mount.Path, below)] = content
			}
		}
	}
	if len(files) == 0 || l.Mounts == nil {
		return
	}
	root, err := l.Mounts.write(files)
	if err != nil {
		r.onlyHere(c.At, "its ConfigMaps cannot be written to a temporary folder: %v", err)
	}
	c.declared[config.FileRoot] = path.Join(root, c.declared[config.FileRoot])
}

// filesOf returns the contents of the files that a volume has from ConfigMaps, by their paths in it.
func (l *loader) filesOf(w *Workload, volumeName string) map[string]string {
	files := map[string]string{}
	for _, v := range w.Volumes {
		if v.Name != volumeName {
			continue
		}
		l.addFiles(files, v.ConfigMap)
		for _, source := range v.Projected.Sources {
			l.addFiles(files, source.ConfigMap)
		}
	}
	return files
}

func (l *loader) addFiles(files map[string]string, from *configMapFiles) {
	if from == nil {
		return
	}
	data := l.stores[storeName{"ConfigMap", from.Name}]
	if from.Items == nil {
		maps.Copy(files, data)
	}
	for _, item := range from.Items {
		if content, isThere := data[item.Key]; isThere {
			files[item.Path] = content
		}
	}
}
