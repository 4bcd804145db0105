package file

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/numastash/numastash/pkg/codec"
)

// excludes matches a glob without a folder against the file's name alone.
func (s *settings) excludes(path string) bool {
	return slices.ContainsFunc(s.Exclude, func(g glob) bool {
		if strings.Contains(string(g), "/") {
			return g.matchesPath(path)
		}
		return g.matchesPath(filepath.Base(path))
	})
}

// hasBeenExcluded reports whether EXCLUDE has come to name a stored file's log, and the file is not wanted for itself.
func (s *settings) hasBeenExcluded(b fileOffset) bool {
	isMatched := slices.ContainsFunc(s.Path, func(g glob) bool { return g.matchesPath(b.Path) })
	return s.excludes(b.log()) && (s.excludes(b.Path) || !isMatched)
}

func (g glob) matchesPath(path string) bool {
	return doublestar.PathMatchUnvalidated(filepath.Clean(string(g)), filepath.Clean(path))
}

func (s *settings) wantedPaths() ([]string, error) {
	paths, err := list(s.Path)
	return slices.DeleteFunc(paths, s.excludes), err
}

// skipIfOld passes over what a newly found file holds, if the settings say so. What is added to it later is read.
func (s *settings) skipIfOld(b *fileOffset, wasThereAtStart bool) {
	isTooOld := s.IgnoreOlder > 0 && time.Since(time.Unix(0, b.Modified)) > s.IgnoreOlder
	if isTooOld || wasThereAtStart && s.StartPosition == "end" {
		b.Skipped, b.Finished = b.Size, b.Size > 0
	}
}

// skipNewcomer leaves no gap in a log that is followed, however long ago its files were rotated.
func (s *survey) skipNewcomer(file *followed, isNewLog bool) {
	isFromBefore := file.Modified <= s.since
	if isNewLog || isFromBefore {
		s.skipIfOld(&file.fileOffset, s.isFirstStart && s.passes == 0 && (isFromBefore || !s.hasCheckpoint))
	}
}

// passSkipped decodes the skipped bytes once the file has grown, since only the codec knows a header, and where a record ends.
func (f *follower) passSkipped(ctx context.Context, file *followed, content io.ReaderAt) error {
	unpacked, release, err := codec.Decompress(io.NewSectionReader(content, 0, file.Size))
	if err != nil {
		return err
	}
	defer release()
	var end codec.Position
	skipped := &io.LimitedReader{R: unpacked, N: file.Skipped}
	err = f.out.Decoder().Resume(codec.Stream{Reader: skipped, Growing: true, Quiet: true}, func(r codec.Record) error {
		end = r.After
		return ctx.Err()
	})
	if errors.Is(err, errMoved) || ctx.Err() != nil {
		return cmp.Or(ctx.Err(), errMoved)
	}
	if isCompressed(file.Path) {
		end.Restart = 0
	}
	file.Position, file.Skipped = end, 0 // any damage is met again, and reported, when the rest is read
	return nil
}
