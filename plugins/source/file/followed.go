package file

import (
	"os"
	"sync/atomic"
	"time"

	"github.com/numastash/numastash/pkg/codec"
)

// place says where a followed file is. Each survey sets it anew.
type place int

const (
	missing  place = iota // not found yet
	current               // at a path that the globs match, and that is written to
	rotated               // under a name of its log's rotation; it stays known while it is on disk
	leaving               // under some other name that no glob matches; it is forgotten once it is read
	detached              // deleted or moved out of sight, and reached only through its handle
	gone                  // not found in several surveys, and no longer followed
	pipe                  // no regular file: it has no size and no position
)

func (p place) hasLeft() bool {
	return p == leaving || p == detached
}

// phase says what to make of a file's present end.
type phase int

const (
	untried  phase = iota // no phase, for content that has not been read
	writing               // it has changed lately: all that is incomplete waits
	paused                // it is quiet: only half a line waits
	stuck                 // a bounded run has waited in vain for its writer: what is incomplete is left
	complete              // nothing more will come
)

// writer says whether a process has a file open for writing.
type writer int

const (
	writerUnknown writer = iota
	writerOpen
	writerClosed
)

// followed is a file's content, under whatever name, and how far it has been sent.
type followed struct {
	fileOffset
	serial int
	place  place
	// rank is its turn in a pass, or readFirst.
	rank int
	// handle reaches the last lines of a file that is rotated away or deleted.
	handle    *os.File
	changedAt time.Time
	// readIn is the phase in which the content within Size was last read. Only another phase can give more.
	readIn phase
	// recorded is the file offset that the checkpoint has, or will have once all is acknowledged.
	recorded fileOffset
	// hasGrown says that it has done so since the source started, or since the checkpoint.
	hasGrown bool
	// misses counts the surveys in a row that did not find it.
	misses int
	// drained says that it was read until its writer let go, and unwatched that the source was held up when it left.
	drained, unwatched bool
	// successor is the next file of its log, if that is unread and the codec holds lines.
	successor *followed
	// wasCut says that its last record was sent as whole, and has grown since.
	wasCut bool
	// readTo tells the metrics how far this pass has read.
	readTo *atomic.Int64
}

// readFirst is the rank of rotated and renamed files, which hold the older lines.
const readFirst = -1

// idleFor is how long the file has not changed, by its own clock or by ours.
func (file *followed) idleFor() time.Duration {
	return max(time.Since(time.Unix(0, file.Modified)), time.Since(file.changedAt))
}

// hasChanged looks through the handle for a write since the survey, which may be long ago.
func (file *followed) hasChanged() bool {
	info, err := file.handle.Stat()
	return err == nil && info.Size() != file.Size
}

// A check of so many bytes costs next to nothing.
const cheapBytes = 64 << 10

// update makes the file offset describe the file as it is now. It returns errMoved, and changes nothing,
// unless the file still starts with all that the file offset knows.
func (file *followed) update(handle *os.File, now stamp) error {
	switch {
	case now.Size < file.Size:
		return errMoved
	case now.Size > file.Size:
		return file.grow(handle, now)
	case now != file.stamp:
		return file.retime(handle, now)
	default:
		return file.checkDigest(handle)
	}
}

func (file *followed) grow(handle *os.File, now stamp) error {
	// The new digest comes first, so that the check covers a rewrite in between.
	sum, err := digest(handle, now.Size)
	if err != nil {
		return err
	}
	check := file.checkDigest
	if !file.hasGrown || file.Checked <= cheapBytes {
		check = file.checkAll
	}
	if err := check(handle); err != nil {
		return err
	}
	file.reopenLastRecord(handle)
	file.stamp, file.Digest, file.changedAt = now, sum, time.Now()
	file.Active, file.hasGrown = file.Position != codec.Position{}, true
	file.Finished, file.readIn, file.drained = false, untried, false
	return nil
}

// retime takes a new time for the same size. In doubt the file was written again, and its lines are new even if they are equal.
func (file *followed) retime(handle *os.File, now stamp) error {
	isSameFile := file.Position == codec.Position{} || file.Active || wasTouched(handle)
	if err := file.checkAll(handle); err != nil {
		return err
	}
	isMidWrite := time.Since(time.Unix(0, now.Modified)).Abs() < time.Second && writerOf(handle) != writerClosed
	switch {
	case isSameFile:
		file.stamp = now
	case !isMidWrite: // a write sets the time before the size
		return errMoved
	}
	return nil
}

// reopenLastRecord goes back before a last record without a line end, unless that is what the file has grown by.
func (file *followed) reopenLastRecord(handle *os.File) {
	at := &file.Position
	switch {
	case at.Unended == 0:
	case !isLineEnd(handle, file.Size) || isCompressed(file.Path):
		at.Offset -= at.Unended
		at.Restart = min(at.Restart, at.Offset)
		file.wasCut = true
	case at.Restart < at.Offset:
		at.Offset += int64(len("\r\n")) // it is decoded anew, and then ends that much later
	}
	at.Unended = 0
}

// continueIn moves the position to a copy of the file, which may be compressed. It returns errMoved for any other file.
func (file *followed) continueIn(handle *os.File, e entry, lengthIn copyTest) error {
	// A copy of the same bytes has its own time, which must not count as a touch.
	sameBytes := *file
	sameBytes.Modified = e.Modified
	if sameBytes.update(handle, e.stamp) == nil {
		*file = sameBytes
		return nil
	}
	length, ok := lengthIn(file, handle, e)
	if !ok {
		return errMoved
	}
	sum, err := digest(handle, e.Size)
	if err != nil {
		return err
	}
	if length > file.Size {
		file.reopenLastRecord(handle)
	}
	file.Finished = length <= file.Position.Offset && file.Position.Held == "" || length <= file.Size && file.Finished
	if isCompressed(e.path) {
		file.Position.Restart = 0
	}
	file.Position.Restart = min(file.Position.Restart, e.Size)
	file.stamp, file.Digest, file.Checksum, file.Checked = e.stamp, sum, 0, 0
	file.readIn = untried
	return nil
}

// copyTest returns the length of another file's content, and whether that is a copy of the followed one.
type copyTest func(file *followed, handle *os.File, e entry) (length int64, isCopy bool)

// wholeIn knows the followed content in a compressed file.
func (file *followed) wholeIn(handle *os.File, e entry) (int64, bool) {
	if isCompressed(file.Path) || !isCompressed(e.path) {
		return 0, false
	}
	sum, unpacked, err := unpackedDigest(handle, file.Size)
	switch {
	case err != nil:
		return 0, false
	case unpacked >= file.Size && sum == file.Digest:
		return unpacked, true
	default: // we cannot unpack it, but compressors keep the time
		return file.Size, unpacked == e.Size && e.Modified == file.Modified && file.Finished
	}
}

// startIn knows a copy that lacks the last lines. They came between the copy and the truncation, were read, and are in no file.
func (file *followed) startIn(handle *os.File, e entry) (length int64, isCopy bool) {
	if isCompressed(file.Path) || e.Modified > file.Modified || versionKey(file.log(), firstLine(handle, e.Size)) != file.Version.Key {
		return 0, false
	}
	if !isCompressed(e.path) {
		return e.Size, e.Size < file.Size
	}
	_, length, err := unpackedDigest(handle, file.Size)
	return length, err == nil && length < file.Size
}

func (file *followed) wholeOrStartIn(handle *os.File, e entry) (int64, bool) {
	if length, isWhole := file.wholeIn(handle, e); isWhole {
		return length, true
	}
	return file.startIn(handle, e)
}
