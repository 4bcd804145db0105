package file

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
)

const olddirHint = "; if it is rotated into another folder, name that in OLDDIR"

// dropGone stops following the files that cannot be found or that have left the globs, and reports what may be lost with them.
func (s *survey) dropGone() error {
	var kept []*followed
	var errs []error
	for _, file := range s.files {
		isGone := file.misses >= maxMisses || file.misses > 0 && file.Size == 0
		switch {
		case isGone:
			s.release(file)
			file.place = gone
			errs = append(errs, s.reportLoss(file))
		case s.isDoneWith(file):
			errs = append(errs, s.forget(file))
		case file.misses > 0:
			file.place = missing
			s.needsSurvey[file.log()] = true
			kept = append(kept, file)
		default:
			kept = append(kept, file)
		}
	}
	s.files = kept
	return errors.Join(errs...)
}

// isDoneWith reports whether a file has left the globs and can give nothing more.
func (s *survey) isDoneWith(file *followed) bool {
	if file.place != leaving || s.gapChecks[file.log()] != nil {
		return false
	}
	return file.drained || file.Finished && !s.out.Streams()
}

func (s *survey) forget(file *followed) error {
	s.release(file)
	serial := file.serial
	return s.out.AfterAck(func() { delete(s.acknowledged, serial) })
}

// isRotating reports whether a file's log has been rotated since the file was last seen.
func (s *survey) isRotating(file *followed) bool {
	c := s.candidatesOf(file.log())
	return slices.ContainsFunc(slices.Concat(c.plain, c.compressed), func(e entry) bool { return e.Modified > file.Modified })
}

// reportLoss reports a file that is gone, unless all speaks for it having been read to its end.
func (s *survey) reportLoss(file *followed) error {
	successor, isReplaced := s.byPath[filepath.Clean(file.Path)]
	isLog := isReplaced && file.Log == "" && filepath.Ext(file.Path) == ".log"
	mayHaveGrown := file.Active || isLog && successor.identity != file.identity || file.Log == "" && s.isRotating(file)
	// An unbounded run follows a log for its new lines, and did not see what happened to it during a stop.
	isFollowed := filepath.Ext(file.Path) == ".log" || slices.Contains(s.Path, glob(file.Path))
	wasUnwatched := s.out.Streams() && s.passes == 0 && file.Log == "" && isFollowed
	var loss error
	switch {
	case file.Size == 0:
	case !file.Finished:
		loss = fmt.Errorf("it was deleted or rewritten before its %d bytes were all read, and no copy of it was found%s", file.Size, olddirHint)
	case file.drained && file.unwatched && isReplaced && mayHaveGrown:
		loss = errGap
	case file.drained:
	case mayHaveGrown || wasUnwatched:
		loss = fmt.Errorf("it was deleted or truncated, and no copy of it was found, so any lines after its first %d bytes are lost%s", file.Size, olddirHint)
	case isLog:
		s.out.WarnOfLoss("a log was rewritten, and no copy of it was found"+olddirHint,
			fmt.Errorf("%s: any lines after its first %d bytes may be lost", file.Path, file.Size))
	}
	if loss == nil {
		return nil
	}
	if check := s.gapChecks[file.log()]; check != nil {
		check.isReported = true // one report is enough
	}
	return s.out.Fail(s.input(file.Path), loss)
}
