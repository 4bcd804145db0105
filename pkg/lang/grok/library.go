package grok

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Library is patterns by name.
type Library map[string]string

// Names lists the patterns in order.
func (l Library) Names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(l)), isInnerPart)
}

// Files lists one file, or those in a folder that match a glob, in the order of their names.
func Files(path, glob string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []string{path}, nil
	}
	// A mounted ConfigMap keeps a second copy of each file in hidden folders.
	names, err := doublestar.Glob(os.DirFS(path), glob, doublestar.WithNoHidden(), doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors())
	if err != nil {
		return nil, fmt.Errorf("listing %s in %s: %w", glob, path, err)
	}
	slices.Sort(names)
	for i, name := range names {
		names[i] = filepath.Join(path, name)
	}
	return names, nil
}

// Load adds the patterns of those [Files]. A later pattern replaces an earlier one of the same name.
func (l Library) Load(path, glob string) error {
	files, err := Files(path, glob)
	for _, file := range files {
		err = errors.Join(err, l.loadFile(file))
	}
	return err
}

const maxFileBytes = 16 << 20

func (l Library) loadFile(path string) error {
	if info, err := os.Stat(path); err == nil && (info.Size() > maxFileBytes || info.Mode()&fs.ModeType != 0) {
		return fmt.Errorf("%s is not a plain file of at most %d MiB", path, maxFileBytes>>20)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for name, pattern := range definitions(string(text)) {
		l[name] = withoutForeignTypes(pattern)
	}
	return nil
}

// withoutForeignTypes removes all types but int and float, since Logstash passes over them.
func withoutForeignTypes(pattern string) string {
	return referenceSyntax.ReplaceAllStringFunc(pattern, func(reference string) string {
		capture := referenceSyntax.FindStringSubmatch(reference)[2]
		if field, typeName, isTyped := cutColon(capture); isTyped && typeName != "int" && typeName != "float" {
			return strings.Replace(reference, ":"+capture, ":"+field, 1)
		}
		return reference
	})
}

// definitions reads Logstash's format: on each line a name, white space and a pattern, in which
// spaces at the end count.
func definitions(text string) iter.Seq2[string, string] {
	const blanks = " \t"
	return func(yield func(name, pattern string) bool) {
		for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
			line = strings.TrimLeft(line, blanks)
			end := strings.IndexAny(line, blanks)
			if end > 0 && line[0] != '#' && !yield(line[:end], strings.TrimLeft(line[end:], blanks)) {
				return
			}
		}
	}
}
