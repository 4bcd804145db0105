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
	if *g = glob(text); len(text) == 0 || !doublestar.ValidatePathPattern(string(text)) {
		return fmt.Errorf("%q is not a path or glob; a literal [ or { needs a backslash before it", text)
	}
	return nil
}

func (glob) Syntax() string { return "glob" }

// list returns each matching file once: by glob, then by name.
func list(globs []glob) ([]string, error) {
	var paths []string
	var errs []error
	seen := map[string]bool{}
	for _, g := range globs {
		matches, err := g.matches()
		errs = append(errs, err)
		for _, path := range matches {
			// Two globs, or a link such as current.log, may lead to one file.
			target, err := filepath.Abs(path)
			if resolved, linkErr := filepath.EvalSymlinks(target); linkErr == nil {
				target = resolved
			}
			if errs = append(errs, err); !seen[target] {
				paths, seen[target] = append(paths, path), true
			}
		}
	}
	return paths, errors.Join(errs...)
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
