package file

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
)

// follower knows which files there are, under whatever name, and how far each has been sent.
type follower struct {
	*source
	out   *node.Output
	files map[identity]*followed
	held  int
	// reported is the last error for each path, so that a stream tells of it once.
	reported map[string]string
}

type followed struct {
	bookmark
	// handle reaches the last lines of a file that is rotated away or deleted.
	handle    *os.File
	changedAt time.Time
	// waiting says that the rest within Size is incomplete, and wasQuiet whether it was so after a pause too.
	waiting, wasQuiet bool
	leaving           bool // no glob matches it any more
}

// match is a path that leads to a file now.
type match struct {
	path string
	info fs.FileInfo
}

func newFollower(s *source, out *node.Output) *follower {
	f := &follower{source: s, out: out, files: map[identity]*followed{}, reported: map[string]string{}}
	for id, b := range s.acknowledged {
		f.files[id] = &followed{bookmark: b}
	}
	return f
}

// pass reads what is new: first in the files that no glob matches any more, as those hold the older lines.
func (f *follower) pass(ctx context.Context) error {
	matches, err := f.matches()
	if err != nil {
		return err
	}
	present := map[identity]bool{}
	byPath := map[string]match{}
	for _, m := range matches {
		present[identityOf(m.info)], byPath[m.path] = true, m
	}
	folders := map[string]map[identity]match{}
	for _, id := range slices.SortedFunc(maps.Keys(f.files), identity.compare) {
		if present[id] {
			continue
		}
		if file := f.files[id]; !f.recognise(file, byPath[file.Path]) {
			if err := f.drain(ctx, file, folders); err != nil {
				return err
			}
		}
	}
	// A file that was renamed comes before the one that took its name.
	isRenamed := func(m match) bool {
		return f.files[identityOf(m.info)] != nil && f.files[identityOf(m.info)].Path != m.path
	}
	for _, m := range slices.Concat(slices.DeleteFunc(slices.Clone(matches), func(m match) bool { return !isRenamed(m) }), matches) {
		if err := f.followCopy(ctx, m, present); err != nil {
			return err
		}
		if err := f.visit(ctx, m); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// matches lists each file once, though two globs or a link may lead to it.
func (f *follower) matches() ([]match, error) {
	paths, err := list(f.Path)
	if err != nil && !f.out.Streams() {
		return nil, config.Wrong(f.pathName, err)
	}
	if f.isNews("", err) {
		f.log.Warn("waiting for files", "reason", err)
	}
	var matches []match
	seen := map[identity]bool{}
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil {
			if err := f.fail(path, err); err != nil {
				return nil, err
			}
		} else if id := identityOf(info); !seen[id] {
			matches, seen[id] = append(matches, match{path, info}), true
		}
	}
	return matches, nil
}

func (f *follower) visit(ctx context.Context, m match) error {
	id := identityOf(m.info)
	file := f.files[id]
	switch {
	case file == nil && !f.out.Shard().Owns(m.path):
		return nil
	case !m.info.Mode().IsRegular():
		return f.readPipe(ctx, m.path)
	case file == nil:
		file = &followed{bookmark: bookmark{identity: id}}
		f.files[id] = file
	}
	file.Path, file.leaving = m.path, false
	return f.catchUp(ctx, file, m.info, f.out.Streams())
}

// followCopy reads the last lines of a file that was copied and then truncated, as logrotate can do.
func (f *follower) followCopy(ctx context.Context, m match, present map[identity]bool) error {
	file := f.files[identityOf(m.info)]
	if file == nil || file.Size == 0 || file.describes(m.info) || file.continuesIn(m) {
		return nil
	}
	var longest match
	for id, other := range folderOf(m.path, map[string]map[identity]match{}) {
		isCandidate := !present[id] && f.files[id] == nil && other.info.ModTime().UnixNano() >= file.Modified &&
			strings.HasPrefix(filepath.Base(other.path), stem(m.path))
		if isCandidate && (longest.info == nil || other.info.Size() > longest.info.Size()) && file.continuesIn(other) {
			longest = other
		}
	}
	if longest.info == nil || longest.info.Size() == file.Size && file.Position.Restart == file.Size {
		return nil
	}
	copied := &followed{bookmark: file.bookmark}
	copied.identity, copied.Path, copied.Modified, copied.Finished = identityOf(longest.info), longest.path, longest.info.ModTime().UnixNano(), false
	file.bookmark = bookmark{identity: file.identity, Path: file.Path}
	err := f.catchUp(ctx, copied, longest.info, false)
	return cmp.Or(err, f.out.AfterAck(func() { delete(f.acknowledged, copied.identity) }))
}

// stem is what a rotated name keeps: app.log becomes app.log.1 or app-20260101.log.
func stem(path string) string {
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}

// recognise finds a file again whose volume was mounted anew, under another device or inode number.
func (f *follower) recognise(file *followed, m match) bool {
	if m.info == nil || file.handle != nil {
		return false
	}
	old, id := file.identity, identityOf(m.info)
	if f.files[id] != nil || id.Inode != old.Inode && !file.describes(m.info) {
		return false
	}
	delete(f.files, old)
	file.identity, f.files[id] = id, file
	b := file.bookmark
	// It fails only when the source is closed, which the next read finds too.
	_ = f.out.AfterAck(func() {
		delete(f.acknowledged, old)
		f.acknowledged[id] = b
	})
	return true
}

// drain reads on in a file that no glob matches any more, until its writer has let go of it.
func (f *follower) drain(ctx context.Context, file *followed, folders map[string]map[identity]match) error {
	var info fs.FileInfo
	if file.handle != nil {
		info, _ = file.handle.Stat() // without that, it is gone
	} else if renamed, ok := folderOf(file.Path, folders)[file.identity]; ok && file.continuesIn(renamed) {
		file.Path, info = renamed.path, renamed.info
	}
	if info != nil {
		if !file.leaving {
			file.leaving, file.changedAt = true, time.Now()
		}
		mayGrow := f.out.Streams() && (!file.describes(info) || time.Since(file.changedAt) < f.quietAfter())
		if err := f.catchUp(ctx, file, info, mayGrow); err != nil || mayGrow {
			return err
		}
	}
	id := file.identity
	f.release(file)
	delete(f.files, id)
	return f.out.AfterAck(func() { delete(f.acknowledged, id) })
}

// continuesIn tells a renamed file from another that was given its inode.
func (file *followed) continuesIn(m match) bool {
	handle, err := os.Open(m.path)
	if err != nil {
		return false
	}
	defer handle.Close() //nolint:errcheck // it was only read
	sum, err := digest(handle, file.Size)
	return err == nil && sum == file.Digest && file.Size > 0
}

func folderOf(path string, folders map[string]map[identity]match) map[identity]match {
	dir := filepath.Dir(path)
	if folders[dir] == nil {
		folders[dir] = map[identity]match{}
		entries, _ := os.ReadDir(dir) // the folder may be gone too
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
				folders[dir][identityOf(info)] = match{filepath.Join(dir, entry.Name()), info}
			}
		}
	}
	return folders[dir]
}

func (f *follower) isNews(path string, err error) bool {
	if err == nil {
		delete(f.reported, path)
		return false
	}
	isNew := f.reported[path] != err.Error()
	f.reported[path] = err.Error()
	return isNew
}

// fail reports a file that cannot be read. In a stream, one that has just vanished is no failure.
func (f *follower) fail(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) && f.out.Streams() || !f.isNews(path, err) {
		return nil
	}
	return f.out.Fail(f.input(path), err)
}

func (f *follower) close() {
	for _, file := range f.files {
		f.release(file)
	}
}
