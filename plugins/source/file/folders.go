package file

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"
)

func stat(path string) (entry, error) {
	info, err := os.Stat(path)
	if err != nil {
		return entry{}, err
	}
	return entryOf(path, info), nil
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

// regularFiles returns those of the paths that lead to one, oldest first.
func regularFiles(paths []string) []entry {
	var entries []entry
	for _, path := range paths {
		if e, err := stat(path); err == nil && e.isRegular {
			entries = append(entries, e)
		}
	}
	slices.SortFunc(entries, oldestFirst)
	return entries
}

// folders finds files outside the globs. It lists each folder once, and so lasts for one survey.
type folders struct {
	oldDir     string
	listings   map[string]*listing
	rotated    map[string]map[string][]string // by a log's folder, then by its name
	byIdentity map[string]map[identity]entry
}

type listing struct {
	files, folders []string // names, in order
}

func newFolders(oldDir string) *folders {
	return &folders{oldDir, map[string]*listing{}, map[string]map[string][]string{}, map[string]map[identity]entry{}}
}

func (f *folders) list(dir string) *listing {
	if f.listings[dir] == nil {
		l := &listing{}
		entries, _ := os.ReadDir(dir) // a file that is not found is reported
		for _, e := range entries {
			if e.IsDir() {
				l.folders = append(l.folders, e.Name())
			} else {
				l.files = append(l.files, e.Name())
			}
		}
		f.listings[dir] = l
	}
	return f.listings[dir]
}

// oldDirOf is OLDDIR for the logs of a folder.
func (f *folders) oldDirOf(dir string) string {
	if filepath.IsAbs(f.oldDir) {
		return filepath.Clean(f.oldDir)
	}
	return filepath.Join(dir, f.oldDir)
}

// rotatedFiles returns the files whose names a rotation of the log gives, oldest first.
func (f *folders) rotatedFiles(log string) []entry {
	paths := f.rotatedIn(filepath.Dir(log))[filepath.Base(log)]
	if isLink(log) {
		if target, err := filepath.EvalSymlinks(log); err == nil {
			paths = slices.Concat(paths, f.rotatedIn(filepath.Dir(target))[filepath.Base(target)])
			paths = slices.Compact(slices.Sorted(slices.Values(paths)))
		}
	}
	return regularFiles(paths)
}

// rotatedIn looks in a folder, and in OLDDIR or else in the folders directly within.
func (f *folders) rotatedIn(dir string) map[string][]string {
	if f.rotated[dir] != nil {
		return f.rotated[dir]
	}
	places := []string{dir}
	if f.oldDir != "" {
		places = slices.Compact(append(places, f.oldDirOf(dir)))
	} else {
		for _, name := range f.list(dir).folders {
			places = append(places, filepath.Join(dir, name))
		}
	}
	byLog := map[string][]string{}
	for _, place := range places {
		names := f.list(place).files
		for _, name := range names {
			for _, log := range unrotatedNames(name) {
				if _, hasOwnLog := slices.BinarySearch(names, log); place == dir || !hasOwnLog {
					byLog[log] = append(byLog[log], filepath.Join(place, name))
				}
			}
		}
	}
	f.rotated[dir] = byLog
	return byLog
}

// namesakes returns the files beside a log whose names start as its own does, oldest first.
func (f *folders) namesakes(log string, skip func(path string) bool) []entry {
	dir, prefix := filepath.Dir(log), stem(log)
	names := f.list(dir).files
	first, _ := slices.BinarySearch(names, prefix)
	var paths []string
	for _, name := range names[first:] {
		if !strings.HasPrefix(name, prefix) {
			break
		}
		if path := filepath.Join(dir, name); !skip(path) {
			paths = append(paths, path)
		}
	}
	return regularFiles(paths)
}

// find returns the file with an identity, whatever its name in the folder is.
func (f *folders) find(dir string, id identity) (entry, bool) {
	if f.byIdentity[dir] == nil {
		f.byIdentity[dir] = map[identity]entry{}
		for _, name := range f.list(dir).files {
			if e, err := stat(filepath.Join(dir, name)); err == nil && e.isRegular {
				f.byIdentity[dir][e.identity] = e
			}
		}
	}
	e, ok := f.byIdentity[dir][id]
	return e, ok
}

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
