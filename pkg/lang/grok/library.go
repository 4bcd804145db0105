package grok

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Library is patterns by name.
type Library map[string]string

var (
	//go:embed patterns
	builtinFiles embed.FS
	//go:embed guards.re2
	re2Guards string
)

var builtins = sync.OnceValue(func() Library {
	library := Library{}
	files, _ := builtinFiles.ReadDir("patterns") // what is embedded can always be read
	for _, file := range files {
		text, _ := builtinFiles.ReadFile("patterns/" + file.Name())
		library.read(string(text))
	}
	return library
})

// Builtin returns a new library with the built-in patterns for an engine.
func Builtin(engine Engine) Library {
	library := maps.Clone(builtins())
	if engine == RE2 {
		for name, pattern := range library {
			library[name] = strings.ReplaceAll(pattern, "(?>", "(?:") // they are there to spare backtracking
		}
		library.read(re2Guards)
	}
	return library
}

// Names lists the patterns in order.
func (l Library) Names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(l)), isInnerPart)
}

func isInnerPart(name string) bool {
	return strings.HasPrefix(name, "_") && builtins()[name] != ""
}

// Load adds the patterns of one file, or of the files in a folder that match a glob, in the
// order of their names. A later pattern replaces an earlier one of the same name.
func (l Library) Load(path, glob string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return l.loadFile(path)
	}
	// A mounted ConfigMap keeps a second copy of each file in hidden folders.
	names, err := doublestar.Glob(os.DirFS(path), glob, doublestar.WithNoHidden(), doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors())
	if err != nil {
		return fmt.Errorf("listing %s in %s: %w", glob, path, err)
	}
	slices.Sort(names)
	for _, name := range names {
		err = errors.Join(err, l.loadFile(filepath.Join(path, name)))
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
	l.read(string(text))
	return nil
}

// read takes Logstash's format: on each line a name, white space and a pattern, in which
// spaces at the end count.
func (l Library) read(text string) {
	const blanks = " \t"
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		line = strings.TrimLeft(line, blanks)
		if end := strings.IndexAny(line, blanks); end > 0 && line[0] != '#' {
			l[line[:end]] = strings.TrimLeft(line[end:], blanks)
		}
	}
}
