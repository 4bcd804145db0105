package file

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/retry"
)

var (
	errWasCut     = errors.New("its last record had no line end and was sent as whole, but its writer has added to it since: it comes again")
	errUnfinished = errors.New("its writer has it open and has stopped in the middle of a record, which is not read")
)

// readNew sends what is new in a file.
func (f *follower) readNew(ctx context.Context, file *followed) error {
	if !f.needsAttention(file) {
		return nil
	}
	defer f.releaseIfIdle(file)
	now, err := f.phaseOf(ctx, file)
	if err == nil && !file.Finished && (file.readIn != now || file.successor != nil) {
		err = f.read(ctx, file, now)
	}
	if err != nil {
		return err
	}
	f.isNews(file.Path, nil)
	if file.place.hasLeft() && now == complete && !file.hasChanged() {
		file.drained = true
		f.release(file)
	}
	return nil
}

// needsAttention reports whether a file has something to read, or is worth a handle for what may come.
func (f *follower) needsAttention(file *followed) bool {
	switch {
	case file.place == missing:
		return false
	case file.place.hasLeft(), file.successor != nil && !file.Finished:
		return true
	case file.place == current && file.Finished:
		return f.mayGrow(file) && f.held < maxHeld
	case file.Finished, file.place == current && file.readIn == paused:
		return f.mayGrow(file)
	default:
		return true
	}
}

// phaseOf opens a file and finds out what to make of its end.
func (f *follower) phaseOf(ctx context.Context, file *followed) (phase, error) {
	if err := f.open(file); err != nil {
		return untried, err
	}
	switch {
	case !f.out.Streams():
		return f.awaitEnd(ctx, file)
	case file.idleFor() < f.quietAfter():
		return writing, nil
	case file.place == current || file.place == rotated && file.Finished:
		return paused, nil
	case time.Since(file.changedAt) < f.quietAfter() && !isCompressed(file.Path), writerOf(file.handle) == writerOpen:
		return paused, nil // a program writes on for a moment after its log is rotated
	default:
		return complete, nil
	}
}

// awaitEnd finds out for a bounded run whether a last line without its end is all there is, or is being written.
func (f *follower) awaitEnd(ctx context.Context, file *followed) (phase, error) {
	const poll = 20 * time.Millisecond
	// A file that an earlier run left at a line end, and that is appended to, gets until the next run.
	isAppendedTo := file.hasGrown && file.idleFor() < holdFor && isLineEnd(file.handle, file.Position.Restart-1)
	for !file.Finished && file.Size > 0 && !isLineEnd(file.handle, file.Size-1) {
		if isAppendedTo && f.hasCheckpoint {
			return stuck, nil
		}
		writer, quietAfter := writerOf(file.handle), f.quietAfter()
		if writer == writerClosed {
			quietAfter = f.Interval
		}
		isQuiet, size := file.idleFor() >= quietAfter, file.Size
		info, err := file.handle.Stat()
		if err == nil && info.Size() != size {
			err = file.update(file.handle, entryOf(file.Path, info).stamp)
		}
		switch {
		case err != nil:
			return untried, err
		case file.Size > size && time.Since(f.surveyedAt) > f.quietAfter():
			return stuck, nil // a busy log may never end with a whole line
		case file.Size > size:
		case isQuiet && writer == writerOpen:
			return stuck, nil
		case isQuiet:
			return complete, nil
		}
		if err := retry.Sleep(ctx, poll); err != nil {
			return untried, err
		}
	}
	return complete, nil
}

func (f *follower) read(ctx context.Context, file *followed, now phase) error {
	content := &guarded{file: file.handle, fileOffset: file.fileOffset}
	if f.out.Streams() || f.hasCheckpoint {
		content.checkUpTo = checkedBytes
	}
	if err := f.prepare(ctx, file, content); err != nil {
		return err
	}
	from, serial, underWay := file.Position, file.serial, file.fileOffset
	if underWay.Version.Key == 0 {
		underWay.Version = f.taken.free(versionKey(file.log(), firstLine(content, file.Size)))
	}
	input := f.input(file.Path)
	input.Version, input.Written, input.ReadTo = underWay.Version.String(), time.Unix(0, file.Modified), file.readTo
	input.IsAtHand = true
	input.Stream = codec.Stream{
		Reader: io.NewSectionReader(content, from.Restart, file.Size-from.Restart), From: from,
		Growing: now != complete, Quiet: now != writing, Unfinished: now == stuck,
	}
	input.Acked = func(upTo codec.Position) {
		underWay.Position = upTo
		underWay.Checksum, underWay.Checked = content.checksum()
		f.acknowledge(serial, underWay)
	}
	var end *codec.Position
	if file.successor != nil {
		input.HandOver = func(at codec.Position) { end = &at }
	}
	taken := underWay.Version
	var err error
	file.Position, err = f.out.Decode(ctx, input)
	file.Checksum, file.Checked = content.checksum()
	if end != nil {
		file.handOver(*end)
	} else if file.successor != nil && errors.Is(err, codec.ErrNotYet) {
		f.needsSurvey[file.log()] = true // it is still being compressed, and its successor must wait
	}
	// Until something is sent, the first line may be incomplete.
	if file.Position != (codec.Position{}) {
		file.Version = taken
		f.taken.use(taken)
	}
	if err != nil && !errors.Is(err, codec.ErrNotYet) {
		return err
	}
	file.readIn = now
	file.Finished = err == nil || file.Position.Restart == file.Size && file.Position.Held == ""
	if now == stuck && !file.Finished {
		if err := f.leaveRest(file, from); err != nil {
			return err
		}
	}
	return f.record(file, file.successor)
}

// prepare does what must come before a file's new events.
func (f *follower) prepare(ctx context.Context, file *followed, content io.ReaderAt) error {
	if file.Skipped > 0 {
		if err := f.passSkipped(ctx, file, content); err != nil {
			return err
		}
	}
	if file.wasCut {
		file.wasCut = false
		return f.out.Fail(f.input(file.Path), errWasCut)
	}
	return nil
}

// leaveRest reports the incomplete end that a bounded run does not read. What a busy writer began after the run did is no loss.
func (f *follower) leaveRest(file *followed, from codec.Position) error {
	switch {
	case f.hasCheckpoint:
		f.log.Warn("a file is still being written, so its last record is left for the next run", "path", file.Path)
	case file.idleFor() >= f.quietAfter() || file.Position == from:
		return f.out.Fail(f.input(file.Path), errUnfinished)
	}
	return nil
}

// readPipe reads what has no size and no position, such as a named pipe.
func (f *follower) readPipe(ctx context.Context, pipe *followed) error {
	handle, err := os.Open(pipe.Path)
	if err != nil {
		return err
	}
	defer closeFile(handle)
	input := f.input(pipe.Path)
	input.Reader = handle
	_, err = f.out.Decode(ctx, input)
	return err
}

func (f *follower) input(path string) node.Input {
	f.arena.Recycle()
	metadata, file := f.arena.NewObject(), f.arena.NewObject()
	file.Put("path", f.arena.NewString(path))
	metadata.Put("file", file)
	return node.Input{Name: path, Metadata: metadata}
}
