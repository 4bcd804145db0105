package file

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/cespare/xxhash/v2"

	"github.com/numastash/numastash/pkg/kit/durable"
)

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
