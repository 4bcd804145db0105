package listen

import (
	"net"
	"unsafe"

	"golang.org/x/sys/unix"
)

// droppedDatagrams returns how many found the socket's buffer full, since it was opened.
func droppedDatagrams(socket *net.UDPConn) uint32 {
	var counts [unix.SK_MEMINFO_VARS]uint32
	size := uint32(unsafe.Sizeof(counts))
	raw, _ := socket.SyscallConn() // it fails only for a nil socket
	_ = raw.Control(func(fd uintptr) {
		_, _, _ = unix.Syscall6(unix.SYS_GETSOCKOPT, fd, unix.SOL_SOCKET, unix.SO_MEMINFO, uintptr(unsafe.Pointer(&counts)), uintptr(unsafe.Pointer(&size)), 0)
	})
	return counts[unix.SK_MEMINFO_DROPS]
}
