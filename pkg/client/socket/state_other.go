//go:build !linux

package socket

import "net"

// hasUnsent cannot tell here, so only a reset shows a receiver that hung up too early.
func hasUnsent(*net.TCPConn) bool {
	return false
}

// hasHungUp cannot tell here, so only a read shows it.
func hasHungUp(*net.TCPConn) bool {
	return false
}
