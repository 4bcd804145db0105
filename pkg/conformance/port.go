package conformance

import (
	"math/rand/v2"
	"net"
	"strconv"
	"testing"
)

// These lie below the ports that the kernel hands out, of which any could be taken before the test binds it.
const firstPort, portCount = 21_000, 5000

// FreePort returns a TCP port of the loopback interface that nothing listens at. No other test gets it until this one ends.
func FreePort(t testing.TB) string {
	t.Helper()
	listen := func(port int) (net.Listener, error) { return net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port)) }
	for _, offset := range rand.Perm(portCount) {
		port := firstPort + offset
		lock, err := listen(port + portCount) // other processes see it too
		if err != nil {
			continue
		}
		t.Cleanup(func() { _ = lock.Close() })
		if trial, err := listen(port); err == nil && trial.Close() == nil {
			return strconv.Itoa(port)
		}
	}
	t.Fatal("no port is free")
	return ""
}
