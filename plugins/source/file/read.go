package file

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/node"
)

// A stream keeps so many files open, of those that changed so lately.
const (
	maxHeld = 512
	holdFor = 10 * time.Minute
)

// quietAfter is how long a file must stay as it is to count as complete.
func (f *follower) quietAfter() time.Duration {
	return 5 * f.Interval
}

// catchUp sends what is new in a file.
func (f *follower) catchUp(ctx context.Context, file *followed, info fs.FileInfo, mayGrow bool) error {
	unchanged := file.describes(info)
	if !unchanged || file.changedAt.IsZero() {
		file.changedAt = time.Now()
	}
	age := time.Since(info.ModTime())
	quiet := max(age, time.Since(file.changedAt)) >= f.quietAfter()
	// A write sets the time before the size, so at first this is no sign of a rewrite.
	isMidWrite := !unchanged && info.Size() == file.Size && mayGrow && age.Abs() < time.Second
	stillWaits := file.waiting && mayGrow && file.wasQuiet == quiet
	isDue := !isMidWrite && (!unchanged || !file.Finished && !stillWaits)
	hold := mayGrow && age < holdFor && (file.handle != nil || f.held < maxHeld)
	if !hold {
		defer f.release(file)
	}
	if !isDue && !hold {
		return nil
	}
	err := f.open(file)
	if err == nil && isDue {
		err = f.read(ctx, file, mayGrow, quiet)
	}
	if err != nil && !errors.Is(err, context.Canceled) {
		return f.fail(file.Path, err)
	}
	f.isNews(file.Path, nil)
	return err
}

func (f *follower) open(file *followed) error {
	if file.handle != nil {
		return nil
	}
	handle, err := os.Open(file.Path)
	if err != nil {
		return err
	}
	file.handle, f.held = handle, f.held+1
	info, err := handle.Stat()
	if err == nil && identityOf(info) != file.identity {
		err = fs.ErrNotExist // it was rotated a moment ago
	}
	if err != nil {
		f.release(file)
	}
	return err
}

func (f *follower) release(file *followed) {
	if file.handle != nil {
		_ = file.handle.Close() // it was only read
		file.handle, f.held = nil, f.held-1
	}
}

func (f *follower) read(ctx context.Context, file *followed, mayGrow, quiet bool) error {
	info, err := file.handle.Stat()
	if err != nil {
		return err
	}
	if f.out.Streams() || !f.hasCheckpoint {
		file.Checksum = 0
	} else {
		err = file.verify(file.handle, info.Size())
	}
	if err := cmp.Or(err, file.update(file.handle, info)); err != nil {
		return err
	}
	input, from, underWay := f.input(file.Path), file.Position, file.bookmark
	input.Stream = codec.Stream{Reader: io.NewSectionReader(file.handle, from.Restart, file.Size-from.Restart), From: from, Growing: mayGrow, Quiet: quiet, Unsealed: true}
	input.Acked = func(upTo codec.Position) {
		underWay.Position = upTo
		f.acknowledged[underWay.identity] = underWay
	}
	file.Position, err = f.out.Decode(ctx, input)
	file.waiting, file.wasQuiet = errors.Is(err, codec.ErrNotYet), quiet
	if err != nil && !file.waiting {
		return err
	}
	file.Finished = err == nil || file.Position.Restart == file.Size
	sent := file.bookmark
	return f.out.AfterAck(func() { f.acknowledged[sent.identity] = sent })
}

// readPipe reads what has no size and no position, such as a named pipe.
func (f *follower) readPipe(ctx context.Context, path string) error {
	handle, err := os.Open(path)
	if err == nil {
		input := f.input(path)
		input.Reader = handle
		_, err = f.out.Decode(ctx, input)
		_ = handle.Close() // it was only read
	}
	if err != nil && !errors.Is(err, context.Canceled) {
		return f.fail(path, err)
	}
	return err
}

func (f *follower) input(path string) node.Input {
	f.arena.Recycle()
	metadata, file := f.arena.NewObject(), f.arena.NewObject()
	file.Put("path", f.arena.NewString(path))
	metadata.Put("file", file)
	return node.Input{Name: path, Metadata: metadata}
}
