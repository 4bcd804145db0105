package conformance

import (
	"math/rand/v2"
	"net"
	"strconv"
	"syscall"
	"testing"
)

// These lie below the ports that the kernel hands out, of which any could be taken before the test binds it.
const firstPort, portCount = 21_000, 5000

// FreePort returns a TCP port of the loopback interface that nothing listens at. No other test gets it until this one ends.
func FreePort(t testing.TB) string {
	t.Helper()
	for _, offset := range rand.Perm(portCount) {
		port := firstPort + offset
		lock, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port+portCount)) // other processes see it too
		if err != nil {
			continue
		}
		t.Cleanup(func() { _ = lock.Close() })
		if isFree(port) {
			return strconv.Itoa(port)
		}
	}
	t.Fatal("no port is free")
	return ""
}

// isFree lets no process start meanwhile, since that would hold on to the port until it has loaded its program.
func isFree(port int) bool {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	if err != nil {
		return false
	}
	defer syscall.Close(socket) //nolint:errcheck // it was only bound
	return syscall.Bind(socket, &syscall.SockaddrInet4{Port: port, Addr: [4]byte{127, 0, 0, 1}}) == nil
}
