package file

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

type glob string

func (g *glob) UnmarshalText(text []byte) error {
	*g = glob(text)
	if len(text) == 0 || !doublestar.ValidatePathPattern(string(text)) {
		return fmt.Errorf("%q is not a path or glob; a literal [ or { needs a backslash before it", text)
	}
	return nil
}

func (glob) Syntax() string { return "glob" }

// list returns the matching paths: by glob, then by name.
func list(globs []glob) (paths []string, err error) {
	for _, g := range globs {
		matches, matchErr := g.matches()
		paths, err = append(paths, matches...), errors.Join(err, matchErr)
	}
	return paths, err
}

func (g glob) matches() ([]string, error) {
	pattern := string(g)
	// A file's own name may look like a glob: access[1].log.
	if info, err := os.Stat(pattern); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder: for its files, write %s", pattern, filepath.Join(pattern, "*"))
	} else if err == nil {
		return []string{pattern}, nil
	}
	options := []doublestar.GlobOption{doublestar.WithNoHidden(), doublestar.WithFailOnIOErrors()}
	if strings.Contains(pattern, "**") { // links to folders may form a loop
		options = append(options, doublestar.WithNoFollow())
	}
	matches, err := doublestar.FilepathGlob(pattern, options...)
	matches = slices.DeleteFunc(matches, func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.IsDir()
	})
	if err == nil && len(matches) == 0 {
		err = fmt.Errorf("no file matches %s", pattern)
	}
	slices.Sort(matches)
	return matches, err
}
