package file

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"time"
)

// newcomers are a log's files that no file offset describes.
type newcomers struct {
	live, plain, compressed []entry
}

func (n *newcomers) add(e entry, log string) {
	switch {
	case e.path == log:
		n.live = append(n.live, e)
	case isCompressed(e.path):
		n.compressed = append(n.compressed, e)
	default:
		n.plain = append(n.plain, e)
	}
}

// admitNew follows the new files that the globs match, and those that a rotation took away before they were seen.
func (s *survey) admitNew() error {
	known := map[string][]*followed{}
	for _, file := range s.files {
		known[file.log()] = append(known[file.log()], file)
	}
	copies := s.copies
	s.copies = map[entry]*followed{}
	byLog := s.findNewcomers(copies)
	for _, log := range slices.Sorted(maps.Keys(byLog)) {
		if s.needsSurvey[log] { // one of them may yet turn out to be the missing file
			continue
		}
		if err := s.admit(log, byLog[log], known[log]); err != nil {
			return err
		}
	}
	return nil
}

func (s *survey) findNewcomers(copies map[entry]*followed) map[string]*newcomers {
	byLog := map[string]*newcomers{}
	add := func(e entry, log string) {
		if !s.isNewcomer(e, log, copies[e]) {
			return
		}
		if byLog[log] == nil {
			byLog[log] = &newcomers{}
		}
		byLog[log].add(e, log)
	}
	for _, e := range s.matched {
		if e.isRegular && !s.claimed[e.identity] {
			add(e, s.logOf(e.path))
		}
	}
	if s.isRestored || !s.surveyedAt.IsZero() {
		for log := range byLog {
			s.mayBeRotated[log] = true
		}
	}
	for log := range s.mayBeRotated {
		c := s.candidatesOf(log)
		for _, e := range slices.Concat(c.plain, c.compressed) {
			if _, isMatched := s.ranks[e.identity]; !isMatched && e.Modified > s.since {
				add(e, log)
			}
		}
	}
	return byLog
}

// isNewcomer claims a file. The original is what an earlier survey found it to be a copy of, or nil.
func (s *survey) isNewcomer(e entry, log string, original *followed) bool {
	if s.claimed[e.identity] || !s.out.Shard().Owns(log) {
		return false
	}
	s.claimed[e.identity] = true
	if original != nil && original.misses == 0 && original.place != missing {
		s.copies[e] = original
		return false
	}
	return e.path == log || e.Size > 0 // a copy that has only just begun is empty
}

// admitPipes lists what is read anew in each pass, but only once in a bounded run.
func (s *survey) admitPipes() error {
	s.pipes = nil
	for rank, e := range s.matched {
		if !e.isRegular && s.out.Shard().Owns(e.path) && (s.out.Streams() || s.passes == 0) {
			s.pipes = append(s.pipes, &followed{fileOffset: fileOffset{Path: e.path}, place: pipe, rank: rank})
		}
	}
	return nil
}

// admit takes in all of a log's new files, or none if the log is being rotated at this moment.
func (s *survey) admit(log string, found *newcomers, known []*followed) error {
	entries := slices.Concat(found.live, found.plain, found.compressed) // each may be a copy of one before it
	originals := newOriginals(log, known)
	var admitted []*followed
	for _, e := range entries {
		file := &followed{changedAt: time.Now()}
		file.moveTo(e, log)
		if err := s.updateAt(file, e); err != nil {
			if err := s.tolerate(e.path, log, err); err != nil {
				return err
			}
			continue
		}
		if original := s.originalOf(file, originals); original != nil {
			s.copies[e] = original
			s.release(file)
			continue
		}
		s.skipNewcomer(file, known == nil)
		s.assignPlace(file, e)
		originals.add(file)
		admitted = append(admitted, file)
	}
	if s.needsSurvey[log] || len(entries) > len(found.live) && s.isBeingRotated(log, slices.Concat(known, admitted)) {
		s.needsSurvey[log] = true
		for _, file := range admitted {
			s.release(file)
		}
		maps.DeleteFunc(s.copies, func(_ entry, original *followed) bool { return original.log() == log })
		return nil
	}
	slices.SortFunc(admitted, byAge)
	for _, file := range admitted {
		s.add(file)
	}
	if live := slices.IndexFunc(known, (*followed).isLive); live >= 0 && admitted != nil {
		return s.renumber(known[live]) // it is younger than they are, also once it is rotated itself
	}
	return nil
}

// originals are the files of a log that a new one may be a copy of.
type originals struct {
	log      string
	isNewLog bool
	byPath   map[string]*followed
	detached []*followed
}

func newOriginals(log string, known []*followed) *originals {
	o := &originals{log: log, isNewLog: known == nil, byPath: map[string]*followed{}}
	for _, file := range known {
		o.add(file)
	}
	return o
}

func (o *originals) add(file *followed) {
	if file.place == detached {
		o.detached = append(o.detached, file)
	} else {
		o.byPath[filepath.Clean(file.Path)] = file
	}
}

// originalOf returns the followed file that a new one only repeats. A rotation makes the copy first, and
// then truncates or deletes the original, whose file offset goes to the copy.
func (s *survey) originalOf(file *followed, o *originals) *followed {
	if file.Log == "" {
		return nil
	}
	suspects := slices.Clone(o.detached)
	if unpacked := o.byPath[filepath.Clean(withoutCompression(file.Path))]; unpacked != nil {
		suspects = append(suspects, unpacked)
	}
	// Files that are equal at first sight are different files, and so is one that the log was written again after.
	isFirstSight := o.isNewLog || s.rotatedAtStart[file.entry()]
	if live := o.byPath[filepath.Clean(o.log)]; live != nil && !isFirstSight && (live.Size > file.Size || live.Modified <= file.Modified) {
		suspects = append(suspects, live)
	}
	for _, original := range suspects {
		repeats := s.open(original) == nil && isCopy(file.handle, original.handle)
		s.releaseIfIdle(original)
		if repeats {
			return original
		}
	}
	return nil
}

func (s *survey) isBeingRotated(log string, files []*followed) bool {
	return s.hasListingChanged(log) || slices.ContainsFunc(files, s.hasMoved)
}

// hasListingChanged looks a second time, since a folder's listing and the files in it are not seen at one moment.
func (s *survey) hasListingChanged(log string) bool {
	first := s.candidates[log]
	if first == nil {
		return false
	}
	again := s.secondLook.rotatedFiles(log)
	hasChanged := func(e entry) bool { return first.paths[e.path] != e.identity }
	return len(again) != len(first.paths) || slices.ContainsFunc(again, hasChanged)
}

// hasMoved reports whether a file was renamed, deleted or truncated since this survey found it.
func (s *survey) hasMoved(file *followed) bool {
	if file.place == detached || file.place == missing {
		return false
	}
	handle, err := file.entry().open()
	if err == nil {
		defer closeFile(handle)
		err = file.checkDigest(handle)
	}
	return errors.Is(err, errMoved)
}
