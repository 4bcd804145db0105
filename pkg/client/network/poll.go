package network

import (
	"crypto/tls"
	"net"
	"syscall"

	"golang.org/x/sys/unix"
)

// WithoutTLS returns the connection that carries a secured one, or any other as it is.
func WithoutTLS(connection net.Conn) net.Conn {
	if secured, usesTLS := connection.(*tls.Conn); usesTLS {
		return secured.NetConn()
	}
	return connection
}

// Poll asks the system, without waiting, whether a socket has one of the events or has failed.
// A read with a deadline cannot tell: on a busy machine the deadline may pass before the read is tried.
func Poll(socket syscall.Conn, events int16) bool {
	asked := []unix.PollFd{{Events: events}}
	raw, _ := socket.SyscallConn()     // it fails only for a nil socket
	_ = raw.Control(func(fd uintptr) { // a closed one has no events
		asked[0].Fd = int32(fd)
		_, _ = unix.Poll(asked, 0)
	})
	return asked[0].Revents != 0
}
