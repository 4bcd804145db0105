package socket

import (
	"net"

	"golang.org/x/sys/unix"

	"github.com/numastash/numastash/pkg/client/network"
)

// hasUnsent reports whether the other side's system lacks any of our bytes. The end of the stream counts as one.
func hasUnsent(socket *net.TCPConn) bool {
	unacknowledged := 0
	raw, _ := socket.SyscallConn() // it fails only for a nil socket
	_ = raw.Control(func(fd uintptr) { unacknowledged, _ = unix.IoctlGetInt(int(fd), unix.SIOCOUTQ) })
	return unacknowledged > 1
}

func hasHungUp(socket *net.TCPConn) bool {
	return network.Poll(socket, unix.POLLRDHUP)
}
