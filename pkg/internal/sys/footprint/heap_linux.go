package footprint

import "golang.org/x/sys/unix"

// preferHugePages asks for pages of 2 MiB under memory that is still untouched. Failing to do so does no harm.
func preferHugePages(memory []byte) {
	_ = unix.Madvise(memory, unix.MADV_HUGEPAGE)
}
