package durable

import (
	"io"
	"os"
)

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
