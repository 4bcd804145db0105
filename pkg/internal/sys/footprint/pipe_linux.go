package footprint

import (
	"io"
	"syscall"

	"golang.org/x/sys/unix"
)

// A pipe holds 64 KiB by default, and each read of it wakes a writer and starts a batch.
const pipeBytes = 256 << 10

// WidenPipe lets an input that is a pipe hold more. Failing to do so does no harm.
func WidenPipe(input io.Reader) {
	file, isFile := input.(syscall.Conn)
	if !isFile {
		return
	}
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			if size, err := unix.FcntlInt(fd, unix.F_GETPIPE_SZ, 0); err == nil && size < pipeBytes {
				_, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, pipeBytes)
			}
		})
	}
}
