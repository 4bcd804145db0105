package logstash

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// File is one file of a configuration.
type File struct {
	Name, Text string
}

// Paths says where the folders of the machine that ran Logstash are on this one.
type Paths map[string]string

// PathsAdvice ends an error about a file that is not here.
const PathsAdvice = "if it is elsewhere on this machine, say where with --path"

// Locate returns where a path of the configuration is here. Of several folders that hold it, the innermost decides.
func (p Paths) Locate(path string) string {
	for _, there := range slices.Backward(slices.Sorted(maps.Keys(p))) {
		if below, err := filepath.Rel(there, path); err == nil && filepath.IsLocal(below) {
			return filepath.Join(p[there], below)
		}
	}
	return path
}

const maxFileBytes = 1 << 20

// ReadFiles reads files and folders as Logstash does: in the order of their names, and of a
// folder every file that is neither hidden nor ends in ~.
func ReadFiles(paths []string) ([]File, error) {
	var names []string
	for _, path := range paths {
		entries, err := os.ReadDir(path)
		if err != nil {
			names = append(names, path) // reading it says what is wrong, if it is no file either
		}
		for _, entry := range entries {
			name := filepath.Join(path, entry.Name())
			if info, err := os.Stat(name); (err != nil || !info.IsDir()) && entry.Name()[0] != '.' && !strings.HasSuffix(name, "~") {
				names = append(names, name)
			}
		}
	}
	if names == nil {
		return nil, fmt.Errorf("%s: there is no file in this folder", strings.Join(paths, ", "))
	}
	slices.Sort(names)
	var files []File
	var errs []error
	for _, name := range slices.Compact(names) {
		text, err := readText(name)
		files, errs = append(files, File{name, text}), append(errs, err)
	}
	return files, errors.Join(errs...)
}

func readText(name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close() //nolint:errcheck // it was only read
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	if len(text) > maxFileBytes {
		return "", fmt.Errorf("%s: the file is larger than the limit of 1 MiB", name)
	}
	return string(text), err
}
