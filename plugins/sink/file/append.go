package file

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/numastash/numastash/pkg/durable"
)

// appendDurably returns when data is on the disk. The file is opened anew each time, so it
// can be rotated or deleted at any moment.
func appendDurably(path string, data []byte, asLines bool) (err error) {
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
	if asLines && endsInMidLine(path, info) {
		data = append([]byte{'\n'}, data...)
	}
	if _, err := file.Write(data); err != nil || !info.Mode().IsRegular() { // a pipe or device has no disk
		return err
	}
	if err := file.Sync(); err != nil || info.Size() > 0 {
		return err
	}
	return durable.SyncFolder(filepath.Dir(path))
}

// endsInMidLine finds the half line that a kill or a full disk leaves. It would ruin the next one.
func endsInMidLine(path string, info fs.FileInfo) bool {
	if !info.Mode().IsRegular() || info.Size() == 0 {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close() //nolint:errcheck // it was only read
	last := make([]byte, 1)
	_, err = file.ReadAt(last, info.Size()-1)
	return err == nil && last[0] != '\n'
}
