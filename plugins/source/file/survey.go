package file

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/numastash/numastash/pkg/config"
)

// survey is one look at the disk.
type survey struct {
	*follower
	*folders
	secondLook *folders
	before     []sighting
	// matched are the files that the globs match, in their order. Two globs or a link may lead to one.
	matched []entry
	byPath  map[string]entry
	ranks   map[identity]int
	// logs leads from where a rotated file's log would be, by its name, to that log.
	logs         map[string]string
	claimed      map[identity]bool
	mayBeRotated map[string]bool
	candidates   map[string]*candidates
}

func (f *follower) survey() error {
	s := &survey{
		follower: f, folders: newFolders(f.Olddir), secondLook: newFolders(f.Olddir), before: f.sightings(), mayBeRotated: f.needsSurvey,
		byPath: map[string]entry{}, ranks: map[identity]int{}, claimed: map[identity]bool{}, candidates: map[string]*candidates{},
	}
	f.needsSurvey = map[string]bool{}
	for _, step := range []func() error{s.match, s.locate, s.openGapChecks, s.dropGone, s.admitNew, s.closeGapChecks, s.admitPipes} {
		if err := step(); err != nil {
			return err
		}
	}
	f.surveyedAt = time.Now()
	return f.recordAll()
}

func (s *survey) match() error {
	paths, err := s.listPaths()
	if err != nil {
		return err
	}
	for _, path := range paths {
		e, err := stat(path)
		if isAbsent(err) && s.out.Streams() {
			continue
		} else if isAbsent(err) && !isLink(path) {
			err = errMoved
		}
		if err != nil {
			if err := s.tolerate(path, path, err); err != nil {
				return err
			}
			continue
		}
		s.byPath[filepath.Clean(path)] = e
		if _, seen := s.ranks[e.identity]; !seen {
			s.ranks[e.identity] = len(s.matched)
			s.matched = append(s.matched, e)
		}
	}
	return nil
}

func (s *survey) listPaths() ([]string, error) {
	paths, err := s.wantedPaths()
	switch {
	case s.out.Streams():
		if s.isNews("", err) {
			s.log.Warn("waiting for files", "reason", err)
		}
	case err != nil && s.surveyedAt.IsZero():
		return nil, config.Wrong(s.pathName, err)
	}
	return paths, nil
}

func (s *survey) isMatched(path string) bool {
	_, ok := s.byPath[filepath.Clean(path)]
	return ok
}

// logOf returns the path at which a matched file was written, as far as names tell.
func (s *survey) logOf(path string) string {
	dir, name := filepath.Dir(path), filepath.Base(path)
	names := unrotatedNames(name)
	if names == nil {
		return path
	}
	for _, folder := range []string{dir, filepath.Dir(dir)} {
		for _, name := range names {
			if log, ok := s.knownLogs()[filepath.Join(folder, name)]; ok {
				return log
			}
		}
	}
	if bare := withoutSuffixes(name); bare != name {
		return filepath.Join(dir, bare)
	}
	return path
}

func (s *survey) knownLogs() map[string]string {
	if s.logs != nil {
		return s.logs
	}
	s.logs = map[string]string{}
	add := func(log string) {
		s.logs[filepath.Clean(log)] = log
		s.logs[filepath.Join(s.oldDirOf(filepath.Dir(log)), filepath.Base(log))] = log
	}
	for _, file := range s.files {
		add(file.log())
	}
	for _, e := range s.matched {
		add(e.path)
	}
	return s.logs
}

// locate finds each known file: at its path, else renamed, else through its handle, else as a copy.
func (s *survey) locate() error {
	for _, file := range s.files {
		file.misses++
	}
	sought := slices.Clone(s.files)
	for _, find := range []func(*followed) error{s.findInPlace, s.findRenamed, s.findByHandle, s.findWholeCopy, s.findEarlierCopy} {
		var rest []*followed
		for _, file := range sought {
			err := find(file)
			if errors.Is(err, errMoved) {
				s.mayBeRotated[file.log()] = true
				rest = append(rest, file)
				continue
			}
			file.misses = 0
			if err != nil { // it may well be there, so it is neither forgotten nor taken for a new one
				s.claimed[file.identity] = true
				file.place = missing
			}
			if err := s.tolerate(file.Path, file.log(), err); err != nil {
				return err
			}
		}
		sought = rest
		// The longest choose first, since a short one may be the start of several.
		slices.SortStableFunc(sought, func(a, b *followed) int {
			return cmp.Or(cmp.Compare(b.Size, a.Size), oldestFirst(a.entry(), b.entry()))
		})
	}
	return nil
}

func (s *survey) findInPlace(file *followed) error {
	e, ok := s.byPath[filepath.Clean(file.Path)]
	if !ok {
		var err error
		if e, err = stat(file.Path); isAbsent(err) {
			return errMoved
		} else if err != nil {
			return err
		}
	}
	// A volume that is mounted anew may have other device or inode numbers.
	isRemounted := file.handle == nil && (e.Inode == file.Inode || e.stamp == file.stamp)
	if e.identity != file.identity && !isRemounted {
		return errMoved
	}
	return s.follow(file, e)
}

func (s *survey) findRenamed(file *followed) error {
	if file.Size == 0 && file.handle == nil {
		return errMoved // nothing would tell it from another file that got its inode
	}
	if rank, ok := s.ranks[file.identity]; ok {
		return s.follow(file, s.matched[rank])
	}
	if e, ok := s.candidatesOf(file.log()).byIdentity[file.identity]; ok {
		return s.follow(file, e)
	}
	if e, ok := s.find(filepath.Dir(file.Path), file.identity); ok {
		return s.follow(file, e)
	}
	return errMoved
}

// follow takes an entry for the file itself, if the content agrees.
func (s *survey) follow(file *followed, e entry) error {
	if s.claimed[e.identity] || !e.isRegular || s.mayBeLaterFile(file, e) {
		return errMoved
	}
	if e.stamp != file.stamp || e.identity != file.identity {
		// A truncation can hide behind so few known bytes, or behind the same content again.
		if file.Size < digestedBytes || e.Size == file.Size {
			s.mayBeRotated[file.log()] = true
		}
		if err := s.updateAt(file, e); err != nil {
			return err
		}
	}
	s.assignPlace(file, e)
	return nil
}

// mayBeLaterFile keeps a rotated file that holds only a header from being taken for a newer one, which starts alike and may have got its inode.
func (s *survey) mayBeLaterFile(file *followed, e entry) bool {
	isRotatedText := (file.Log != "" || file.drained) && !isCompressed(file.Path)
	return isRotatedText && file.handle == nil && e.Modified > file.Modified && !s.isDistinctive(file.fileOffset)
}

func (s *survey) updateAt(file *followed, e entry) error {
	if file.handle == nil {
		handle, err := e.open()
		if err != nil {
			return err
		}
		s.hold(file, handle)
	}
	err := file.update(file.handle, e.stamp)
	if err != nil {
		s.release(file)
	}
	return err
}

// assignPlace gives a file its place, and its rank in a pass.
func (s *survey) assignPlace(file *followed, e entry) {
	s.claimed[e.identity] = true
	rank, isMatched := s.ranks[e.identity]
	log := file.log()
	if isMatched && (e.path != file.Path || file.place == missing && file.Log == "") {
		log = s.logOf(e.path)
	}
	if e.path != file.Path {
		file.changedAt = time.Now()
		file.rank = readFirst
	} else if file.rank != readFirst || file.readIn != untried || file.Finished {
		file.rank = rank
	}
	file.moveTo(e, log)
	switch {
	case isMatched && (file.Log == "" || !s.isMatched(log)):
		file.place = current
	case isMatched || unrotatedNames(filepath.Base(e.path)) != nil:
		file.place = rotated
	default:
		file.place = leaving
	}
	if file.place != current || file.Log != "" && withoutCompression(filepath.Clean(e.path)) != log {
		file.rank = readFirst
	}
	if file.place != current || file.idleFor() > holdFor && file.Finished {
		file.Active = false
	}
	s.releaseIfIdle(file)
}

func (s *survey) findByHandle(file *followed) error {
	if file.handle == nil {
		return errMoved
	}
	info, err := file.handle.Stat()
	if err == nil {
		err = file.update(file.handle, entryOf(file.Path, info).stamp)
	}
	if err != nil {
		s.release(file)
		return errMoved
	}
	if file.place != detached {
		file.unwatched = time.Since(s.surveyedAt) > s.quietAfter()
		file.place, file.rank, file.changedAt = detached, readFirst, time.Now()
	}
	s.claimed[file.identity] = true
	return nil
}

// candidates are a log's rotated files, oldest first.
type candidates struct {
	plain, compressed []entry
	byIdentity        map[identity]entry
	paths             map[string]identity
}

func (s *survey) candidatesOf(log string) *candidates {
	if s.candidates[log] == nil {
		c := &candidates{byIdentity: map[identity]entry{}, paths: map[string]identity{}}
		for _, e := range s.rotatedFiles(log) {
			c.byIdentity[e.identity], c.paths[e.path] = e, e.identity
			if isCompressed(e.path) {
				c.compressed = append(c.compressed, e)
			} else {
				c.plain = append(c.plain, e)
			}
		}
		s.candidates[log] = c
	}
	return s.candidates[log]
}

// findWholeCopy finds a file by its content: copied before a truncation, compressed, or moved to another volume.
func (s *survey) findWholeCopy(file *followed) error {
	return s.findCopy(file, (*followed).wholeIn)
}

// findEarlierCopy finds a log by its first line. It comes last, so that it cannot take the copy of another file that starts alike.
func (s *survey) findEarlierCopy(file *followed) error {
	if file.Log != "" {
		return errMoved // only what is written to can grow past its copy
	}
	return s.findCopy(file, (*followed).startIn)
}

func (s *survey) findCopy(file *followed, lengthIn copyTest) error {
	if file.Size == 0 {
		return errMoved
	}
	c := s.candidatesOf(file.log())
	lists := [][]entry{c.compressed}
	switch {
	case file.Log == "":
		lists = [][]entry{c.plain, c.compressed, s.namesakes(file.Path, s.isMatched)}
	case !s.isMatched(file.Path):
		lists = [][]entry{c.plain, c.compressed}
	}
	follows := func(e entry) bool {
		return !s.claimed[e.identity] && e.Size > 0 && !s.mayBeLaterFile(file, e) && s.followCopy(file, e, lengthIn) == nil
	}
	for _, list := range lists {
		for _, e := range list {
			if !isOlder(e, file) && follows(e) {
				return nil
			}
		}
	}
	// Older files come last, for one that holds only a header looks like an early copy. When logrotate
	// compresses a copy, that gets the log's own time, which may be from before the start.
	for _, list := range lists {
		for _, e := range slices.Backward(list) {
			mayBeCopy := e.Modified > s.since || file.Log != "" && isCompressed(e.path)
			if isOlder(e, file) && mayBeCopy && follows(e) {
				return nil
			}
		}
	}
	return errMoved
}

// isOlder allows for compressors that keep only whole seconds of the time.
func isOlder(e entry, file *followed) bool {
	wholeSeconds := time.Unix(0, file.Modified).Truncate(time.Second).UnixNano()
	return e.Modified < file.Modified && e.Modified != wholeSeconds
}

func (s *survey) followCopy(file *followed, e entry, lengthIn copyTest) error {
	handle, err := e.open()
	if err != nil {
		return err
	}
	if err := file.continueIn(handle, e, lengthIn); err != nil {
		closeFile(handle)
		return err
	}
	s.hold(file, handle)
	s.assignPlace(file, e)
	return nil
}
