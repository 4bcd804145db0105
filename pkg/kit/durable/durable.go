// Package durable makes changes to the file system that survive a crash of the machine.
package durable

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// UnfinishedPrefix starts the name of a file that [WriteFile] has not finished. A kill may leave one.
const UnfinishedPrefix = ".writing-"

// WriteFile makes a file, and its folder. It appears whole or not at all, in place of any with that name.
func WriteFile(path string, data []byte, mode fs.FileMode) error {
	folder := filepath.Dir(path)
	if err := MakeFolder(folder); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(folder, UnfinishedPrefix+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = cmp.Or(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name()) // the first error is the one to report
		return err
	}
	return SyncFolder(folder)
}

// MakeFolder is os.MkdirAll, with each new folder's name made durable.
func MakeFolder(path string) error {
	parent := filepath.Dir(path)
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || parent == path {
		return err
	}
	if err := MakeFolder(parent); err != nil {
		return err
	}
	if err := os.Mkdir(path, 0o750); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return SyncFolder(parent)
}

// SyncFolder makes the names in a folder durable.
func SyncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	if err = folder.Sync(); errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) {
		err = nil // some network file systems cannot, and need not
	}
	return cmp.Or(err, folder.Close())
}

// Append writes data. If that fails halfway at the end of a file, as on a full disk, it removes the
// written part, so that no cut record stays and the data can be written again.
func Append(output io.Writer, data []byte) error {
	written, err := output.Write(data)
	if file, isFile := output.(*os.File); isFile && err != nil && written > 0 {
		truncateBy(file, int64(written))
	}
	return err
}

// truncateBy does nothing to a pipe, or to a file that another process has added to.
func truncateBy(file *os.File, length int64) {
	end, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return
	}
	info, err := file.Stat()
	if err == nil && info.Size() == end && file.Truncate(end-length) == nil {
		_, _ = file.Seek(end-length, io.SeekStart) // the write's error is the one to report
	}
}
