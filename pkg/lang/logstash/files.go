package logstash

import (
	"errors"
	"fmt"
	"io"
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
