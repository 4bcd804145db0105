package file

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"
)

var errGap = errors.New("it was rotated while it was not read, and none of its known files is left, so files in between may be lost")

// sighting is a file as it was before a survey.
type sighting struct {
	file    *followed
	last    fileOffset
	wasOpen bool
}

// gapCheck asks whether whole files of a log have come and gone unseen. It is open from the first sign of a rotation
// until the log's new files are admitted. Meanwhile the checkpoint keeps the sightings, so that a restart asks again.
type gapCheck struct {
	sightings []sighting
	// wasWatched says that the source was neither stopped nor held up before.
	wasWatched bool
	isReported bool
}

func (f *follower) sightings() []sighting {
	sightings := make([]sighting, len(f.files))
	for i, file := range f.files {
		sightings[i] = sighting{file, file.fileOffset, file.handle != nil}
	}
	return sightings
}

func (s *survey) openGapChecks() error {
	opened := map[string]*gapCheck{}
	for _, seen := range s.before {
		log := seen.last.log()
		if !s.mayBeRotated[log] || s.gapChecks[log] != nil {
			continue
		}
		if opened[log] == nil {
			opened[log] = &gapCheck{wasWatched: time.Since(s.surveyedAt) <= s.quietAfter()}
		}
		opened[log].sightings = append(opened[log].sightings, seen)
	}
	maps.Copy(s.gapChecks, opened)
	return nil
}

func (s *survey) closeGapChecks() error {
	var errs []error
	for _, log := range slices.Sorted(maps.Keys(s.gapChecks)) {
		if s.needsSurvey[log] || s.hasListingChanged(log) {
			s.needsSurvey[log] = true
			continue
		}
		check := s.gapChecks[log]
		delete(s.gapChecks, log)
		if !check.isReported && s.mayHaveGap(log, check) {
			errs = append(errs, s.reportGap(log, check))
		}
		for _, seen := range check.sightings {
			if seen.file.place == gone {
				errs = append(errs, s.forget(seen.file))
			}
		}
	}
	return errors.Join(errs...)
}

// mayHaveGap relies on a rotation deleting the oldest file first: while one is left that was there at the last look, so are all later ones.
func (s *survey) mayHaveGap(log string, check *gapCheck) bool {
	c := s.candidatesOf(log)
	rotatedFiles := slices.Concat(c.plain, c.compressed)
	if len(rotatedFiles) == 0 {
		return false
	}
	oldest := slices.MinFunc(rotatedFiles, oldestFirst)
	isLog := s.isMatched(log) || !s.isMatched(oldest.path) // part.1 and part.2 are not the rotated files of one
	lastWrite := s.since
	for _, seen := range check.sightings {
		isLog = isLog || seen.last.Log == ""
		lastWrite = max(lastWrite, seen.last.Modified)
	}
	return isLog && oldest.Modified > lastWrite && !slices.ContainsFunc(check.sightings, s.isStillOnDisk)
}

// isStillOnDisk reports whether a file was found again beyond doubt.
func (s *survey) isStillOnDisk(seen sighting) bool {
	switch file := seen.file; {
	case file.place == gone:
		return false
	case file.place == detached:
		return s.isDistinctive(file.fileOffset) && s.hasWholeCopy(file)
	case file.fileOffset == seen.last:
		return true
	case seen.wasOpen && file.identity == seen.last.identity && file.Log != "": // only the log itself is truncated
		return true
	default:
		return s.isDistinctive(seen.last)
	}
}

// isDistinctive reports whether a file's known bytes tell it from the log's later ones. None do not, and nor does a header.
func (s *survey) isDistinctive(known fileOffset) bool {
	switch {
	case known.Size >= digestedBytes:
		return true
	case known.Size == 0 || isCompressed(known.Path):
		return false
	}
	handle, err := s.byPath[filepath.Clean(known.log())].open()
	if err != nil {
		return true
	}
	defer closeFile(handle)
	return known.checkDigest(handle) != nil
}

// hasWholeCopy passes over the copies that hold only a file's start, as any empty file does.
func (s *survey) hasWholeCopy(file *followed) bool {
	for e, original := range s.copies {
		if original != file {
			continue
		}
		handle, err := e.open()
		if err != nil {
			continue
		}
		trial := *file
		err = trial.continueIn(handle, e, (*followed).wholeOrStartIn)
		closeFile(handle)
		if err == nil {
			return true
		}
	}
	return false
}

// reportGap only warns where one ordinary rotation of an empty log leaves the same files behind.
func (s *survey) reportGap(log string, check *gapCheck) error {
	isEvidence := func(seen sighting) bool {
		isDeleted := seen.file.place == gone || seen.file.place == detached
		return isDeleted && seen.file.Size > 0 && (seen.last.Log == "" || !check.wasWatched)
	}
	if slices.ContainsFunc(check.sightings, isEvidence) {
		return s.out.Fail(s.input(log), errGap)
	}
	s.out.WarnOfLoss("a log may have been rotated more often than its files are kept", fmt.Errorf("%s: %w", log, errGap))
	return nil
}
