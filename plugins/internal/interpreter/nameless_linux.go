package interpreter

import (
	"os"

	"golang.org/x/sys/unix"
)

// namelessFile is in memory, since a pod may have no folder to write to.
func namelessFile() (*os.File, error) {
	fd, err := unix.MemfdCreate("host", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), "host"), nil
}
