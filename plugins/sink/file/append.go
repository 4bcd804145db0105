package file

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/cespare/xxhash/v2"

	"github.com/numastash/numastash/pkg/kit/durable"
)

// appender adds events to files. It opens a file anew each time, so that can be rotated or deleted at any moment.
type appender struct {
	header, lineEnd string
	// headed are the pipes and devices that have had the header. Their size does not tell.
	headed map[string]bool
}

var errOtherHeader = errors.New("its header is not that of CSV_COLUMNS")

func (a *appender) append(path string, events []byte) (err error) {
	if err := durable.MakeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o640)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, file.Close()) }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.Mode().IsRegular() {
		return a.appendToDisk(file, events)
	}
	if !a.headed[path] {
		a.headed[strings.Clone(path)] = true
		events = append([]byte(a.header), events...)
	}
	_, err = file.Write(events)
	return err
}

// appendToDisk leaves all of the events in a file or none, also if the disk is full or the process is killed.
func (a *appender) appendToDisk(file *os.File, events []byte) error {
	// Other replicas must not append between a write and its undoing. Closing the file unlocks it.
	_ = syscall.Flock(int(file.Fd()), syscall.LOCK_EX) // some network file systems have no locks
	if err := a.undoCutWrite(file); err != nil {
		return err
	}
	info, err := file.Stat()
	if err != nil {
		return err
	}
	lead, err := a.lead(file.Name(), info.Size())
	if err != nil {
		return err
	}
	if lead != "" {
		events = append([]byte(lead), events...)
	}
	if err := announceWrite(file.Name(), info, len(events)); err != nil {
		return err
	}
	defer os.Remove(intentPath(file.Name())) //nolint:errcheck // there may be none
	if err := durable.Append(file, events); err != nil {
		return err
	}
	if err := file.Sync(); err != nil || info.Size() > 0 {
		return err
	}
	return durable.SyncFolder(filepath.Dir(file.Name()))
}

// lead returns what a file lacks before more events can follow: its header, or the end of a last
// line that another program has left open.
func (a *appender) lead(path string, size int64) (string, error) {
	if size == 0 {
		return a.header, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return "", nil // a file that may only be written is taken as it is
	}
	defer file.Close() //nolint:errcheck // it was only read
	read := func(offset int64, length int) string {
		data := make([]byte, length)
		n, _ := file.ReadAt(data, offset) // it may end sooner
		return string(data[:n])
	}
	if a.header != "" {
		// A spreadsheet may have saved it again, with a BOM, CRLF and quotes of its own.
		plain := strings.NewReplacer("\uFEFF", "", "\r", "", `"`, "").Replace
		start := read(0, 3*len(a.header)+8)
		if rest, isCut := strings.CutPrefix(a.header, start); isCut {
			return rest, nil
		} else if !strings.HasPrefix(plain(start)+"\n", plain(a.header)) {
			return "", fmt.Errorf("%s: %w", path, errOtherHeader)
		}
	}
	if read(max(size-int64(len(a.lineEnd)), 0), len(a.lineEnd)) != a.lineEnd {
		return a.lineEnd, nil
	}
	return "", nil
}

// An intent is a hidden file that says which bytes are being appended to the file beside it. Without it, a
// row that a kill has cut could not be told from another program's last row that only lacks its line end.
// It is a symbolic link, which appears whole and needs no room on a full disk.
const intentFormat = "numastash-append-1 %d %d %d" // the inode, and the size before and after

func intentPath(path string) string {
	name := fmt.Sprintf("%s%016x", durable.UnfinishedPrefix, xxhash.Sum64String(filepath.Base(path)))
	return filepath.Join(filepath.Dir(path), name)
}

func inodeOf(info fs.FileInfo) uint64 {
	return info.Sys().(*syscall.Stat_t).Ino
}

func announceWrite(path string, before fs.FileInfo, length int) error {
	intent := fmt.Sprintf(intentFormat, inodeOf(before), before.Size(), before.Size()+int64(length))
	err := os.Symlink(intent, intentPath(path))
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return err
	}
	return nil // a folder that takes no link must not stop the file from being written
}

// undoCutWrite removes what a write that did not finish has left. Its events were not acknowledged, and come again.
func (a *appender) undoCutWrite(file *os.File) error {
	intent, err := os.Readlink(intentPath(file.Name()))
	if err != nil {
		return nil //nolint:nilerr // no write was under way
	}
	info, err := file.Stat()
	if err != nil {
		return err
	}
	var inode uint64
	var start, end int64
	_, err = fmt.Sscanf(intent, intentFormat, &inode, &start, &end)
	if err == nil && inode == inodeOf(info) && start < info.Size() && info.Size() < end && !a.endsWithWholeLine(file.Name(), info.Size()) {
		if err := file.Truncate(start); err != nil {
			return err
		}
	}
	return os.Remove(intentPath(file.Name()))
}

// endsWithWholeLine keeps the lines that another program has appended since the kill. In CSV a line end proves nothing.
func (a *appender) endsWithWholeLine(path string, size int64) bool {
	if a.header != "" || a.lineEnd == "" {
		return false
	}
	lacking, _ := a.lead(path, size) // only a header can be wrong
	return lacking == ""
}
