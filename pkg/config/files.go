package config

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
)

// FileRoot is the variable that names a folder which stands for a container's mounts, where there is no container.
const FileRoot = "NUMASTASH_FILE_ROOT"

// Files returns the paths that the settings read so far have named.
func (v *Variables) Files() []string {
	v.mu.Lock()
	defer v.mu.Unlock()
	return slices.Clone(v.files)
}

// locate replaces each path in a string or list by its place below [FileRoot], if it is there.
func (v *Variables) locate(paths reflect.Value) {
	if paths.Kind() == reflect.Slice {
		for i := range paths.Len() {
			v.locate(paths.Index(i))
		}
		return
	}
	if paths.String() == "" {
		return
	}
	v.mu.Lock()
	v.files = append(v.files, paths.String())
	v.mu.Unlock()
	root := v.Get(FileRoot)
	if root == "" {
		return
	}
	mounted := filepath.Join(root, filepath.Join("/", paths.String()))
	if _, err := os.Stat(mounted); err == nil {
		paths.SetString(mounted)
	}
}
