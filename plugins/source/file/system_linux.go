package file

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// writerOf asks the kernel, which gives a read lease only on a file that no process has open for writing.
// It answers only the file's owner and root, and knows nothing of other machines.
func writerOf(file *os.File) writer {
	var system unix.Statfs_t
	if unix.Fstatfs(int(file.Fd()), &system) != nil {
		return writerUnknown
	}
	switch uint32(system.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC:
	default:
		return writerUnknown
	}
	_, err := unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
	switch {
	case errors.Is(err, unix.EAGAIN):
		return writerOpen
	case err != nil:
		return writerUnknown
	}
	_, _ = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_UNLCK) // it cannot fail for a lease that we hold
	return writerClosed
}

// wasTouched tells touch, which sets the times of access and change together, from a write and from a new file.
// It comes before any read, which may move the time of access.
func wasTouched(file *os.File) bool {
	var times unix.Statx_t
	err := unix.Statx(int(file.Fd()), "", unix.AT_EMPTY_PATH, unix.STATX_ATIME|unix.STATX_MTIME|unix.STATX_BTIME, &times)
	return err == nil && times.Mask&unix.STATX_BTIME != 0 && times.Atime == times.Mtime && times.Atime != times.Btime
}
