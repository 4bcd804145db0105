package mqtt

import (
	"net"
	"syscall"

	"github.com/numastash/numastash/pkg/client/network"
)

// ackAtOnce keeps TCP from delaying its acknowledgement. By default Mosquitto holds back
// its next answers until that comes, which costs each batch 40 ms.
func ackAtOnce(socket net.Conn) {
	if raw, err := network.WithoutTLS(socket).(syscall.Conn).SyscallConn(); err == nil {
		// A failure costs only speed.
		_ = raw.Control(func(fd uintptr) { _ = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_QUICKACK, 1) })
	}
}
