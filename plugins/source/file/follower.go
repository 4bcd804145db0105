package file

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/retry"
)

// follower works in passes. A survey finds each known file again and admits the new ones, and then all are read.
type follower struct {
	*source
	out        *node.Output
	files      []*followed
	pipes      []*followed
	nextSerial int
	taken      versions
	held       int
	passes     int
	surveyedAt time.Time
	// isFirstStart also holds after a kill that came before the first survey was saved.
	isFirstStart bool
	// needsSurvey holds the logs whose rotated files the next survey must look at.
	needsSurvey map[string]bool
	gapChecks   map[string]*gapCheck // by log
	// copies are the files that are not read because they repeat a followed one.
	copies map[entry]*followed
	// reported is the last error for each path, so that an unbounded run reports it once.
	reported map[string]string
	backlog  atomic.Pointer[[]watched]
}

// An unbounded run keeps so many files open, of those that changed so lately.
const (
	maxHeld = 512
	holdFor = 10 * time.Minute
)

// A rotation takes several steps, and a survey may run between two. A file is gone only if so many have missed it.
const maxMisses = 3

func newFollower(s *source, out *node.Output) *follower {
	f := &follower{
		source: s, out: out, nextSerial: len(s.acknowledged), taken: s.versions.clone(), isFirstStart: !s.isRestored || s.atStart != nil,
		needsSurvey: map[string]bool{}, gapChecks: map[string]*gapCheck{}, reported: map[string]string{},
	}
	for serial := range f.nextSerial {
		b := s.acknowledged[serial]
		f.files = append(f.files, &followed{fileOffset: b, recorded: b, serial: serial, changedAt: time.Now()})
	}
	if len(f.files) == 0 {
		for _, b := range s.atStart {
			if out.Shard().Owns(b.Path) {
				f.add(&followed{fileOffset: b, changedAt: time.Now()})
			}
		}
	}
	f.backlog.Store(new([]watched))
	out.WatchUnread(f.measureBacklog)
	return f
}

func (f *follower) add(file *followed) {
	file.serial = f.nextSerial
	f.nextSerial++
	f.files = append(f.files, file)
}

// renumber gives a file the highest serial number.
func (f *follower) renumber(file *followed) error {
	earlier, later := file.serial, f.nextSerial
	file.serial = later
	f.nextSerial++
	return f.out.AfterAck(func() {
		if b, isKnown := f.acknowledged[earlier]; isKnown {
			delete(f.acknowledged, earlier)
			f.acknowledged[later] = b
		}
	})
}

// quietAfter is how long a file must stay as it is to count as quiet.
func (f *follower) quietAfter() time.Duration {
	return 5 * f.Interval
}

// readUnbounded makes a pass at every interval.
func (f *follower) readUnbounded(ctx context.Context) error {
	for {
		if err := f.pass(ctx); err != nil {
			return err
		}
		if err := retry.Sleep(ctx, f.Interval); err != nil {
			return err
		}
	}
}

// readBounded makes one pass, and more only if files were rotated under it.
func (f *follower) readBounded(ctx context.Context) error {
	const maxPasses = 5
	for range maxPasses {
		if err := f.pass(ctx); err != nil || len(f.needsSurvey) == 0 {
			return err
		}
	}
	for log := range f.needsSurvey {
		if err := f.out.Fail(f.input(log), errMoved); err != nil {
			return err
		}
	}
	return nil
}

func (f *follower) pass(ctx context.Context) error {
	for range maxMisses {
		if err := f.survey(); err != nil {
			return err
		}
		if len(f.needsSurvey) == 0 {
			break
		}
	}
	return f.readFiles(ctx)
}

// readFiles sends what the last survey has found, the older lines first.
func (f *follower) readFiles(ctx context.Context) error {
	f.publishBacklog()
	f.passes++
	queue := slices.Concat(f.files, f.pipes)
	slices.SortFunc(queue, func(a, b *followed) int {
		if a.rank == readFirst && b.rank == readFirst {
			return oldestFirst(a.entry(), b.entry())
		}
		return cmp.Compare(a.rank, b.rank)
	})
	holds := f.out.Decoder().Holds
	if holds {
		linkRotations(queue)
	}
	for _, file := range queue {
		if f.gapChecks[file.log()] != nil || holds && f.needsSurvey[file.log()] {
			continue
		}
		read := f.readNew
		if file.place == pipe {
			read = f.readPipe
		}
		if err := f.tolerate(file.Path, file.log(), read(ctx, file)); err != nil {
			return err
		}
	}
	if f.taken.compact(len(f.files)) {
		compacted := f.taken.clone()
		return f.out.AfterAck(func() { f.versions = compacted })
	}
	return ctx.Err()
}

// record has the checkpoint take the files' offsets, in one step, once all that was sent is acknowledged.
func (f *follower) record(files ...*followed) error {
	changed := map[int]fileOffset{}
	for _, file := range files {
		if file != nil && file.recorded != file.fileOffset {
			file.recorded, changed[file.serial] = file.fileOffset, file.fileOffset
		}
	}
	if len(changed) == 0 {
		return nil
	}
	return f.out.AfterAck(func() {
		for serial, b := range changed {
			f.acknowledge(serial, b)
		}
	})
}

// recordAll puts the files into the checkpoint before they are read, so that they are looked for after a stop.
func (f *follower) recordAll() error {
	changed := map[int]fileOffset{}
	note := func(file *followed, b fileOffset) {
		if file.recorded != b {
			file.recorded, changed[file.serial] = b, b
		}
	}
	for _, file := range f.files {
		if f.gapChecks[file.log()] == nil {
			note(file, file.fileOffset)
		}
	}
	for _, check := range f.gapChecks {
		for _, seen := range check.sightings {
			note(seen.file, seen.last)
		}
	}
	if len(changed) == 0 && f.passes > 0 {
		return nil
	}
	return f.out.AfterAck(func() {
		f.atStart = nil
		for serial, b := range changed {
			f.acknowledge(serial, b)
		}
	})
}

// open gives a file a handle, unless it has one.
func (f *follower) open(file *followed) error {
	if file.handle != nil {
		return nil
	}
	handle, err := file.entry().open()
	if err != nil {
		return err
	}
	f.hold(file, handle)
	// So few bytes may not tell a rotated file from a later one that has got its inode.
	if file.Log != "" && file.Size < digestedBytes && file.hasChanged() {
		f.release(file)
		return errMoved
	}
	return nil
}

func (f *follower) hold(file *followed, handle *os.File) {
	f.release(file)
	file.handle = handle
	f.held++
}

func (f *follower) release(file *followed) {
	if file.handle != nil {
		closeFile(file.handle)
		file.handle = nil
		f.held--
	}
}

// mayGrow reports whether a file is worth a handle between passes.
func (f *follower) mayGrow(file *followed) bool {
	return f.out.Streams() && file.idleFor() < holdFor && !isCompressed(file.Path)
}

func (f *follower) releaseIfIdle(file *followed) {
	if file.place != detached && (f.held > maxHeld || !f.mayGrow(file)) {
		f.release(file)
	}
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

// tolerate reports a file's error by an event, or leaves it to the next survey. It returns only what ends the source.
func (f *follower) tolerate(path, log string, err error) error {
	switch {
	case err == nil || errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, errMoved):
		f.needsSurvey[log] = true
		return nil
	case f.isNews(path, err):
		return f.out.Fail(f.input(path), err)
	default:
		return nil
	}
}

func (f *follower) close() {
	for _, file := range f.files {
		f.release(file)
	}
}
